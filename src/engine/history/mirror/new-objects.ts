import { commitsSince } from '../git/ancestry.ts';
import { EMPTY_TREE, type ObjectId } from '../git/object.ts';
import type { ObjectStore } from '../git/object-store.ts';
import type { Repository } from '../git/repository.ts';
import { Mode } from '../git/tree.ts';
import { changedEntries } from '../git/tree-paths.ts';
import { pacer } from '../pacing.ts';

/**
 * Every object that `tip` needs beyond the `known` commits, each after all that it refers to. So whoever stops
 * at a commit has a whole history up to it.
 */
export async function* newObjects(
  repository: Repository,
  known: readonly ObjectId[],
  tip: ObjectId,
): AsyncGenerator<ObjectId> {
  const { objects } = repository;
  const pause = pacer();
  const listed = new Set<ObjectId>();
  for (const { commit, parent } of await commitsSince(repository, known, tip)) {
    for (const id of newInTree(objects, objects.treeOf(parent), objects.treeOf(commit))) {
      if (!listed.has(id)) yield id;
      listed.add(id);
      await pause();
    }
    yield commit;
  }
}

function* newInTree(objects: ObjectStore, from: ObjectId, to: ObjectId): Generator<ObjectId> {
  if (from === to) return;
  for (const { before, after } of changedEntries(objects.tree(from), objects.tree(to))) {
    if (after?.mode === Mode.folder) yield* newInTree(objects, before?.id ?? EMPTY_TREE, after.id);
    else if (after && after.mode !== Mode.submodule) yield after.id;
  }
  // Git knows the empty tree without storing it.
  if (to !== EMPTY_TREE) yield to;
}
