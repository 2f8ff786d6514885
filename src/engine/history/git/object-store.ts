import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { codeOf } from '../../errors.ts';
import { type Commit, parseCommit } from './commit.ts';
import { namesIn, unlessMissing } from './durable.ts';
import {
  damaged,
  EMPTY_TREE,
  type GitObject,
  OBJECT_TYPES,
  type ObjectId,
  type ObjectType,
} from './object.ts';
import { PackReader } from './pack-reader.ts';
import { Recent } from './recent.ts';
import { Tree } from './tree.ts';

const CACHE_BYTES = 6 * 1024 * 1024;

/** Reads objects, loose or packed, also while `git gc` moves them. */
export class ObjectStore {
  readonly packFolder: string;
  private readonly packs = new Map<string, PackReader>();
  private readonly bases = new Recent<GitObject>(CACHE_BYTES);
  private readonly trees = new Recent<Tree>(CACHE_BYTES);

  constructor(readonly folder: string) {
    this.packFolder = join(folder, 'pack');
  }

  find(id: ObjectId): GitObject | undefined {
    const known = this.findPacked(id) ?? this.findLoose(id);
    if (known) return known;
    // Git writes a new pack before it deletes what went into it.
    this.rescanPacks();
    return this.findPacked(id);
  }

  /** A packed object is not read for this. */
  has(id: ObjectId): boolean {
    const raw = Buffer.from(id, 'hex');
    return [...this.packs.values()].some((pack) => pack.has(raw)) || this.find(id) !== undefined;
  }

  isCommit(id: ObjectId): boolean {
    return this.find(id)?.type === 'commit';
  }

  blob(id: ObjectId): Buffer {
    return this.read(id, 'blob');
  }

  commit(id: ObjectId): Commit {
    return parseCommit(this.read(id, 'commit'));
  }

  /** The top tree of a commit. Before the first commit there are no files. */
  treeOf(commit: ObjectId | undefined): ObjectId {
    return commit ? this.commit(commit).tree : EMPTY_TREE;
  }

  tree(id: ObjectId): Tree {
    if (id === EMPTY_TREE) return Tree.EMPTY;
    const tree = this.trees.get(id) ?? Tree.parse(this.read(id, 'tree'));
    this.trees.set(id, tree);
    return tree;
  }

  /** Spares the next commit from reading back a tree that this one wrote. */
  remember(id: ObjectId, tree: Tree): void {
    this.trees.set(id, tree);
  }

  loosePath(id: ObjectId): string {
    return join(this.folder, id.slice(0, 2), id.slice(2));
  }

  close(): void {
    for (const pack of this.packs.values()) pack.close();
    this.packs.clear();
  }

  private read(id: ObjectId, type: ObjectType): Buffer {
    try {
      const object = this.find(id);
      if (object?.type === type) return object.body;
    } catch (error) {
      if (!(error instanceof RangeError) && !codeOf(error)?.startsWith('Z_')) throw error;
    }
    throw damaged(`${type} ${id} is missing or unreadable`);
  }

  private findLoose(id: ObjectId): GitObject | undefined {
    const stored = unlessMissing(() => readFileSync(this.loosePath(id)));
    if (!stored) return undefined;
    const data = inflateSync(stored, { chunkSize: stored.length * 2 + 64 });
    const name = data.toString('latin1', 0, data.indexOf(0x20));
    const type = OBJECT_TYPES.find((known) => known === name);
    return type && { type, body: data.subarray(data.indexOf(0) + 1) };
  }

  private findPacked(id: ObjectId): GitObject | undefined {
    const raw = Buffer.from(id, 'hex');
    for (const pack of this.packs.values()) {
      const object = pack.read(raw);
      if (object) return object;
    }
    return undefined;
  }

  private rescanPacks(): void {
    const names = namesIn(this.packFolder).filter((name) => /^[^.].*\.idx$/.test(name));
    for (const [name, pack] of this.packs) {
      if (names.includes(name)) continue;
      pack.close();
      this.packs.delete(name);
    }
    for (const name of names) {
      if (this.packs.has(name)) continue;
      const stem = join(this.packFolder, name.slice(0, -'.idx'.length));
      const pack = unlessMissing(() => new PackReader(stem, this.bases));
      if (pack) this.packs.set(name, pack);
    }
  }
}
