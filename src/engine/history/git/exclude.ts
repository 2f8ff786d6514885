import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { IGNORED_NAMES } from '../../files/ignore-rules.ts';

/** Tells stock git what Crewfold ignores, so that a user's `git add -A` commits no key file. */
export function excludeIgnoredNames(root: string): void {
  const file = join(root, '.git/info/exclude');
  const listed = new Set(existsSync(file) ? readFileSync(file, 'utf8').split(/\r?\n/) : []);
  const missing = IGNORED_NAMES.filter((name) => !listed.has(name));
  if (missing.length === 0) return;
  try {
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, `\n# Never synced or committed by Crewfold\n${missing.join('\n')}\n`);
  } catch {
    // Crewfold's own commits do not depend on it, and the next start tries again.
  }
}
