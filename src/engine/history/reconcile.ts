import { type ChangeQueue, USER } from '../changes/change.ts';
import { StateBatch, type StateStore } from '../state/state-store.ts';
import { EMPTY_TREE, type ObjectId } from './git/object.ts';
import type { Repository } from './git/repository.ts';
import { canHold, differences } from './git/tree-paths.ts';
import { inChunks, pacer } from './pacing.ts';
import type { Pending } from './pending.ts';

interface Parts {
  readonly repository: Repository;
  readonly pending: Pending;
  readonly queue: ChangeQueue;
  readonly state: StateStore;
}

const RECORD_AT_ONCE = 500;

/** Paths on which the folder differs from what the branch will hold once everything pending is committed. */
export async function unexplainedPaths({ repository, pending, queue }: Parts, tip: ObjectId | undefined) {
  const { objects } = repository;
  const tree = objects.treeOf(tip);
  const pause = pacer();
  const unseen = new Set(queue.files.keys());
  const differing = new Set<string>();
  for (const { path, after } of differences(objects, EMPTY_TREE, tree)) {
    unseen.delete(path);
    if (!repository.same(repository.versionOf(after), queue.files.get(path))) differing.add(path);
    const paused = pause();
    if (paused) await paused;
  }
  for (const path of unseen) differing.add(path);
  for (const group of pending.all()) {
    for (const [path, { after }] of group.files) {
      if (repository.same(after, queue.files.get(path))) differing.delete(path);
      else differing.add(path);
    }
  }
  return [...differing].filter((path) => !queue.leavesOut(path) && canHold(objects, tree, path));
}

/** Records today's content of these paths as the user's, unless a change has come to explain it meanwhile. */
export async function recordAsHandEdits(
  { repository, pending, queue, state }: Parts,
  paths: readonly string[],
) {
  for (const chunk of inChunks(paths, RECORD_AT_ONCE)) {
    await queue.between(async () => {
      const groups = pending.all();
      const unexplained = chunk.filter((path) => {
        const last = groups.findLast((group) => group.files.has(path))?.files.get(path);
        return !last || !repository.same(last.after, queue.files.get(path));
      });
      const contents = await queue.contents(unexplained);
      const files = unexplained
        .map((path, n) => ({ path, before: undefined, after: contents[n] }))
        .filter(({ path, after }) => after || !queue.files.has(path));
      const batch = new StateBatch();
      pending.record({ author: USER, files }, batch);
      await batch.store(state);
    });
  }
}

/** Git may have changed these files an instant ago. Committing the queue's idea of them would revert that. */
export async function takeInFromDisk(queue: ChangeQueue, paths: readonly string[]): Promise<void> {
  for (const chunk of inChunks(paths, RECORD_AT_ONCE)) {
    await queue.change({ author: USER }, async (draft) => {
      for (const path of chunk) if (!queue.leavesOut(path)) await draft.read(path);
    });
  }
}
