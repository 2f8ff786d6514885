import { basename, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import micromatch from 'micromatch';
import { inTime } from '../in-time.ts';
import { foldersBetween, isIn } from '../paths.ts';
import type { Bounds } from './bounds.ts';
import { entriesOf } from './reading.ts';
import { readText } from './text-file.ts';

interface Rules {
  folder: string;
  ignored: Ignore;
}

const below = (folder: string, path: string) => relative(folder, path).replaceAll(sep, '/');

/**
 * The files below `start` that match the glob. No link is followed, and `.git`, `node_modules` and what
 * `.gitignore` names are skipped, unless the search starts in them.
 */
export async function* filesBelow(
  bounds: Bounds,
  start: string,
  glob: string,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const matches = micromatch.matcher(glob, { dot: true });
  const isWanted = (path: string) => [basename(path), below(start, path), path].some((name) => matches(name));

  async function* walk(folder: string, outer: Rules[]): AsyncGenerator<string> {
    signal.throwIfAborted();
    const entries = await entriesOf(bounds, folder).catch((error) => {
      if (folder === start) throw error;
      return [];
    });
    const hasRules = entries.some(({ name }) => name === '.gitignore');
    const rules = hasRules ? [...outer, ...(await rulesIn(bounds, folder))] : outer;
    const kept = inTime(() =>
      entries.filter((entry) => {
        const [path, isFolder] = [join(folder, entry.name), entry.isDirectory()];
        if (['.git', 'node_modules'].includes(entry.name) || isIgnored(rules, path, isFolder)) return false;
        return isFolder || isWanted(path);
      }),
    );
    for (const entry of kept) {
      if (entry.isDirectory()) yield* walk(join(folder, entry.name), rules);
      else yield join(folder, entry.name);
    }
  }

  const root = bounds.roots.find((it) => isIn(start, it)) ?? start;
  const above = root === start ? [] : [root, ...foldersBetween(root, start)];
  const inherited = (await Promise.all(above.map((folder) => rulesIn(bounds, folder)))).flat();
  yield* walk(start, inTime(() => isIgnored(inherited, start, true)) ? [] : inherited);
}

async function rulesIn(bounds: Bounds, folder: string): Promise<Rules[]> {
  try {
    const { text } = await readText(bounds, join(folder, '.gitignore'));
    return [{ folder, ignored: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) }];
  } catch {
    return [];
  }
}

/** The innermost file with an opinion decides. */
function isIgnored(rules: Rules[], path: string, isFolder: boolean): boolean {
  const verdicts = rules.map(({ folder, ignored }) =>
    ignored.test(below(folder, path) + (isFolder ? '/' : '')),
  );
  return verdicts.findLast((it) => it.ignored || it.unignored)?.ignored ?? false;
}
