import { lstat, opendir } from 'node:fs/promises';
import { join } from 'node:path';
import { CrewfoldError } from '../../engine/errors.ts';
import { diskError } from '../../engine/files/disk-errors.ts';
import { IgnoreRules } from '../../engine/files/ignore-rules.ts';
import { matcherOf } from '../../team/watches/globs.ts';
import type { Watch } from '../../team/watches/watch.ts';
import type { Site } from '../../workbench/workbench.ts';
import { foldersOf, isHubs, withHome, withSlashes } from './needs.ts';

const MOST_ENTRIES = 20_000;
const HALF_DOWNLOADED = /\.(part|partial|download)$/i;

/** The files outside the data folder that a watch names. It follows no link, and enters no folder of the hub's. */
export async function listFolders(site: Site, watch: Watch) {
  const globs = (watch.files ?? []).map((glob) => withHome(site, glob));
  const matches = matcherOf(globs);
  const rules = new IgnoreRules();
  const depthOf = (path: string) => path.split('/').length;
  const mayHold = (path: string) =>
    globs.some((glob) => glob.includes('**') || depthOf(glob) > depthOf(path)) ||
    matches(`${path}/any/depth`);
  const files = new Map<string, { size: number; written: number; touched: number }>();
  let entries = 0;

  async function walk(folder: string): Promise<void> {
    for await (const entry of await opendir(folder)) {
      if (++entries > MOST_ENTRIES)
        throw new CrewfoldError(
          'failed',
          'too-many-files',
          'Its folder has over 20,000 files. Watch less of it.',
        );
      const path = withSlashes(join(folder, entry.name));
      if (rules.ignoresEntry(entry.name, entry.isDirectory()) || HALF_DOWNLOADED.test(entry.name)) continue;
      if (entry.isDirectory() && mayHold(path) && !isHubs(site, path))
        await walk(path).catch((error) => error instanceof CrewfoldError && Promise.reject(error));
      const stats = entry.isFile() && matches(path) && (await lstat(path).catch(() => undefined));
      if (stats) files.set(path, { size: stats.size, written: stats.mtimeMs, touched: stats.ctimeMs });
    }
  }

  for (const folder of foldersOf(site, watch)) {
    await walk(folder).catch((error) => {
      throw error instanceof CrewfoldError ? error : diskError('read', folder, error);
    });
  }
  return files;
}
