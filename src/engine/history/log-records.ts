import { hashOf } from '../files/content.ts';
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

const EMPTY_FILE = hashOf(new Uint8Array());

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

/** Pairs each removed file with an added one of the same content. Among equals, the same file name wins. */
export function findRenames(changed: readonly Difference[]): Rename[] {
  const renames: Rename[] = [];
  const paired = new Set<string>();
  const byName = (id: ObjectId, path: string) => id + path.slice(path.lastIndexOf('/') + 1);
  // All empty files are alike, so their content alone pairs nothing.
  const byContent = (id: ObjectId, path: string) => (id === EMPTY_FILE ? path : id);
  for (const keyOf of [byName, byContent]) {
    const removed = new Map<string, string[]>();
    for (const { path, before, after } of changed) {
      if (!before || after || paired.has(path)) continue;
      const key = keyOf(before.id, path);
      if (!removed.get(key)?.push(path)) removed.set(key, [path]);
    }
    if (removed.size === 0) break;
    for (const { path, before, after } of changed) {
      const from =
        after && !before && !paired.has(path) ? removed.get(keyOf(after.id, path))?.shift() : undefined;
      if (from === undefined) continue;
      renames.push([from, path]);
      paired.add(from).add(path);
    }
  }
  return renames;
}
