import { commitsSince } from '../git/ancestry.ts';
import { EMPTY_TREE, type ObjectId } from '../git/object.ts';
import type { ObjectStore } from '../git/object-store.ts';
import type { Repository } from '../git/repository.ts';
import { Mode } from '../git/tree.ts';
import { changedEntries } from '../git/tree-paths.ts';
import { pacer } from '../pacing.ts';

interface NewObject {
  id: ObjectId;
  /** An earlier version that the known commits hold. */
  base?: ObjectId | undefined;
}

/**
 * Every object that `tip` needs beyond the `known` commits, each after all that it refers to. So whoever stops
 * at a commit has a whole history up to it.
 */
export async function* newObjects(
  repository: Repository,
  known: readonly ObjectId[],
  tip: ObjectId,
): AsyncGenerator<NewObject> {
  const { objects } = repository;
  const pause = pacer();
  const listed = new Map<ObjectId, ObjectId | undefined>();
  for (const { commit, parent } of await commitsSince(repository, known, tip)) {
    for (const found of newInTree(objects, objects.treeOf(parent), objects.treeOf(commit))) {
      const base = found.base && listed.has(found.base) ? listed.get(found.base) : found.base;
      if (!listed.has(found.id)) yield { id: found.id, base };
      listed.set(found.id, base);
      await pause();
    }
    yield { id: commit };
  }
}

function* newInTree(objects: ObjectStore, from: ObjectId, to: ObjectId): Generator<NewObject> {
  if (from === to) return;
  for (const { before, after } of changedEntries(objects.tree(from), objects.tree(to))) {
    if (after?.mode === Mode.folder) yield* newInTree(objects, before?.id ?? EMPTY_TREE, after.id);
    else if (after && after.mode !== Mode.submodule)
      yield { id: after.id, base: before?.mode === after.mode ? before.id : undefined };
  }
  // Git knows the empty tree without storing it.
  if (to !== EMPTY_TREE) yield { id: to, base: from === EMPTY_TREE ? undefined : from };
}
