import type { ChangeQueue, FileChange } from '../../changes/change.ts';
import { sameVersion } from '../../files/content.ts';
import { pairRenames } from '../../files/renames.ts';
import { FILES_PER_MESSAGE } from '../protocol.ts';
import type { Catalog } from './catalog.ts';

interface Differences {
  written: string[];
  /** From new paths to old. */
  renames: Map<string, string>;
  removed: string[];
}

/** What the folder did while the catalog was not following it. */
export function differences(queue: ChangeQueue, catalog: Catalog): Differences {
  const differing = [...queue.files].filter(
    ([path, version]) => !sameVersion(version, catalog.at(path)?.file),
  );
  const missing = [...catalog.paths()].filter((path) => !queue.files.has(path) && !queue.leavesOut(path));
  const renames = pairRenames(
    differing.flatMap(([path, { hash }]) => (catalog.at(path) ? [] : [{ path, hash }])),
    missing.map((path) => ({ path, hash: catalog.at(path)?.file?.hash ?? '' })),
  );
  const renamed = new Set(renames.values());
  const removed = missing.filter((path) => !renamed.has(path));
  return { written: differing.map(([path]) => path), renames, removed };
}

/** In runs that bound the memory used. */
export async function* changesFor(
  queue: ChangeQueue,
  { written, renames, removed }: Differences,
): AsyncGenerator<FileChange[]> {
  if (removed.length > 0) yield removed.map((path) => ({ path, before: undefined, after: undefined }));

  let run: FileChange[] = [];
  let bytes = 0;
  for (const path of written) {
    const [after] = await queue.contents([path]);
    run.push({ path, before: undefined, after, from: renames.get(path) });
    bytes += after?.bytes.length ?? 0;
    if (run.length < FILES_PER_MESSAGE && bytes < 16 * 1024 * 1024) continue;
    yield run;
    [run, bytes] = [[], 0];
  }
  if (run.length > 0) yield run;
}
