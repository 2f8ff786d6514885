import { type Content, type ContentHash, contentOf } from '../../engine/files/content.ts';
import { isWithin } from '../../engine/files/paths.ts';
import type { History } from '../../engine/history/history.ts';
import { lookalikeOf } from './lookalike.ts';
import type { InboxFolder } from './note-file.ts';

export interface Whereabouts {
  readonly path: string;
  /** What the file last held, if it has been deleted and history has it. */
  readonly last?: Content;
}

/** Where a file that is no longer at `path` went: by history, or else by the content that it had. */
export async function whereaboutsOf(
  folder: InboxFolder,
  path: string,
  kept: ContentHash | undefined,
): Promise<Whereabouts> {
  const { queue, history } = folder;
  const visited = new Set<string>();
  let [at, last]: [string, Content | undefined] = [path, undefined];
  while (history && !visited.has(at)) {
    visited.add(at);
    const fate = await fateOf(history, at);
    if (fate.deleted) return { path: at, last: fate.last };
    [at, last] = [fate.renamedTo ?? at, fate.last];
    if (queue.files.has(at)) return { path: at };
  }
  const hash = last?.hash ?? kept;
  const same = [...queue.files].filter(
    ([other, version]) => version.hash === hash && !isWithin('inbox', other),
  );
  // All empty files are alike.
  const unchanged = same.length === 1 && hash !== contentOf('').hash ? same[0]?.[0] : undefined;
  const moved = unchanged ?? (last && (await lookalikeOf(folder, at, last)));
  return moved ? { path: moved } : { path: at, last };
}

/** Neither deleted nor renamed if history has not heard of it yet, as on a replica. */
async function fateOf(
  history: History,
  path: string,
): Promise<{ last?: Content; renamedTo?: string; deleted?: boolean }> {
  const entry = (await history.log({ path })).find(({ paths }) => paths.includes(path));
  if (!entry) return {};
  const still = await history.fileAt(path, entry.commit);
  if (still) return { last: still };
  const before = `${entry.commit}~1`;
  const last = await history.fileAt(path, before);
  for (const other of last ? entry.paths : []) {
    // Asked for a path before it had a file, history gives the file that was renamed to it.
    const wasIt = other !== path && (await history.fileAt(other, before))?.hash === last?.hash;
    if (wasIt && (await history.fileAt(other, entry.commit))) return { last, renamedTo: other };
  }
  return { last, deleted: true };
}

/** The version of a file that has this hash, if history has it. */
export async function earlierVersion(
  history: History | undefined,
  path: string,
  hash: ContentHash | undefined,
): Promise<Content | undefined> {
  if (!history || !hash) return undefined;
  for await (const bytes of history.earlierVersions(path)) {
    const content = contentOf(bytes);
    if (content.hash === hash) return content;
  }
  return undefined;
}
