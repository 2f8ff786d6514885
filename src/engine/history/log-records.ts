import { pairRenames } from '../files/renames.ts';
import type { ObjectId } from './git/object.ts';
import type { ObjectStore } from './git/object-store.ts';
import { type Difference, differences } from './git/tree-paths.ts';
import { type Attribution, readMessage } from './message.ts';

/** All that the log knows about one commit. It never changes, so it can be cached for good. */
export interface CommitRecord extends Attribution {
  readonly id: ObjectId;
  readonly parents: readonly ObjectId[];
  /** In seconds. */
  readonly time: number;
  /** For a merge, only what it took from none of its parents. */
  readonly paths: readonly string[];
  readonly renames?: readonly Rename[];
}

export type Rename = readonly [from: string, to: string];

export function readRecord(objects: ObjectStore, id: ObjectId, parents: readonly ObjectId[]): CommitRecord {
  const commit = objects.commit(id);
  const against = (parent: ObjectId | undefined) => [
    ...differences(objects, objects.treeOf(parent), commit.tree),
  ];
  let changed = against(parents[0]);
  for (const other of parents.slice(1)) {
    const paths = new Set(against(other).map(({ path }) => path));
    changed = changed.filter(({ path }) => paths.has(path));
  }
  const renames = findRenames(changed);
  return {
    ...readMessage(commit),
    id,
    parents,
    time: commit.time,
    paths: changed.map(({ path }) => path),
    ...(renames.length > 0 && { renames }),
  };
}

export function findRenames(changed: readonly Difference[]): Rename[] {
  const created = changed.flatMap(({ path, before, after }) =>
    after && !before ? [{ path, hash: after.id }] : [],
  );
  const removed = changed.flatMap(({ path, before, after }) =>
    before && !after ? [{ path, hash: before.id }] : [],
  );
  return [...pairRenames(created, removed)].map(([to, from]) => [from, to]);
}
