import type { Version } from '../files/content.ts';
import type { Change, ChangeQueue, FileChange } from './change.ts';

/** The folder as history sees it: a large file is left out, like an ignored one. */
export function withoutLargeFiles(queue: ChangeQueue): ChangeQueue {
  const large = new Set([...queue.files].flatMap(([path, version]) => (version.large ? [path] : [])));
  let small: Map<string, Version> | undefined;
  queue.addFollower({
    follow: ({ files }, batch) =>
      batch.onStored(() => {
        for (const { path, after } of files) {
          if (after?.large) large.add(path);
          else large.delete(path);
          if (after && !after.large) small?.set(path, { hash: after.hash, executable: after.executable });
          else small?.delete(path);
        }
      }),
  });
  return {
    get files() {
      if (large.size > 0) small ??= new Map([...queue.files].filter(([path]) => !large.has(path)));
      return small ?? queue.files;
    },
    contents: async (paths) =>
      (await queue.contents(paths)).map((content) => (content?.large ? undefined : content)),
    leavesOut: (path) => large.has(path) || queue.leavesOut(path),
    addFollower: (follower) =>
      queue.addFollower({ follow: (change, batch) => follower.follow(smallPartOf(change), batch) }),
    diagnostics: () => queue.diagnostics(),
    settle: () => queue.settle(),
    change: (cause, work) => queue.change(cause, work),
    between: (work) => queue.between(work),
  };
}

function smallPartOf(change: Change): Change {
  const files = change.files.flatMap((file): FileChange[] => {
    const before = file.before?.large ? undefined : file.before;
    if (file.after?.large)
      return before ? [{ path: file.path, before, after: undefined, leftOut: true }] : [];
    return before || file.after ? [{ ...file, before }] : [];
  });
  return { ...change, files };
}
