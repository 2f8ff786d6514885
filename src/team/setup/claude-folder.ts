import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { CrewfoldError, codeOf } from '../../engine/errors.ts';
import { diskError } from '../../engine/files/disk-errors.ts';
import { type Source, Walk } from './walk.ts';

const MOST = { entries: 20_000, bytes: 256 * 1024 * 1024 };

const statOf = (location: string) => stat(location).catch(() => undefined);

/** Reads `agents/` and `skills/` of a `.claude` folder, or of a project's. It follows only links that stay in `given`. */
export async function readClaudeFolder(given: string): Promise<Source> {
  const bounds = await realpath(given).catch((error) => {
    if (codeOf(error) !== 'ENOENT') throw diskError('read', given, error);
    throw new CrewfoldError('not-found', 'no-folder', `There is no folder ${given}.`);
  });
  const inner = join(bounds, '.claude');
  const root = (await statOf(inner))?.isDirectory() ? inner : bounds;
  const names = await readdir(root).catch((error) => {
    throw codeOf(error) === 'ENOTDIR'
      ? new CrewfoldError('usage', 'no-folder', `${given} is not a folder.`)
      : diskError('read', root, error);
  });
  const kinds = names.filter((name) => /^(agents|skills)$/i.test(name)).sort();
  if (kinds.length === 0) {
    const message = `${given} has no agents/ or skills/, in itself or in .claude/. Give a .claude folder, or the project that has one.`;
    throw new CrewfoldError('not-found', 'nothing-to-import', message);
  }
  const walk = new Walk(bounds, MOST);
  for (const name of kinds) await walk.take(join(root, name), name, []);
  return walk;
}
