import { damaged, ID_BYTES, type ObjectId } from './object.ts';
import { firstFrom } from './sorted-keys.ts';

export const Mode = {
  folder: 0o40000,
  file: 0o100644,
  executable: 0o100755,
  link: 0o120000,
  submodule: 0o160000,
} as const;

export interface Entry {
  readonly mode: number;
  readonly id: ObjectId;
}

export interface TreeSource {
  tree(id: ObjectId): Tree;
}

export const isFile = (entry: Entry): boolean => entry.mode >> 12 === Mode.file >> 12;

/** Git sorts a folder as if its name ended in a slash. Latin-1 makes strings compare as bytes do. */
const sortKey = (name: string, mode: number): string =>
  Buffer.from(mode === Mode.folder ? `${name}/` : name).toString('latin1');

/**
 * One folder, kept as the bytes that git stores. A look-up is a binary search and an edit a splice, so a
 * folder of 10,000 files is never taken apart, and entries that nobody touched keep their bytes.
 */
export class Tree {
  static readonly EMPTY = Tree.parse(Buffer.alloc(0));

  private constructor(
    readonly body: Buffer,
    /** Where each entry starts, and then where the last one ends. */
    private readonly starts: Uint32Array,
  ) {}

  static parse(body: Buffer): Tree {
    const starts = [0];
    for (let at = 0; at < body.length; ) {
      while (at < body.length && body[at] !== 0) at++;
      at += 1 + ID_BYTES;
      if (at > body.length) throw damaged('a tree is cut short');
      starts.push(at);
    }
    return new Tree(body, Uint32Array.from(starts));
  }

  get size(): number {
    return this.starts.length - 1;
  }

  at(n: number): Entry & { name: string } {
    const [space, end] = [this.spaceOf(n), this.startOf(n + 1)];
    return {
      mode: this.modeOf(n),
      name: this.body.toString('utf8', space + 1, end - ID_BYTES - 1),
      id: this.body.toString('hex', end - ID_BYTES, end),
    };
  }

  keyAt(n: number): string {
    const name = this.body.toString('latin1', this.spaceOf(n) + 1, this.startOf(n + 1) - ID_BYTES - 1);
    return this.modeOf(n) === Mode.folder ? `${name}/` : name;
  }

  get(name: string): Entry | undefined {
    const n = this.positionOf(name);
    return n === undefined ? undefined : this.at(n);
  }

  /** Whether `count` entries from `n` on are the same as those of `other` from `m` on. */
  sameRun(n: number, other: Tree, m: number, count: number): boolean {
    if (n + count > this.size || m + count > other.size) return false;
    const [from, to] = [other.startOf(m), other.startOf(m + count)];
    return this.body.compare(other.body, from, to, this.startOf(n), this.startOf(n + count)) === 0;
  }

  /** A tree with these names set, or removed where there is no entry. */
  with(edits: ReadonlyMap<string, Entry | undefined>): Tree {
    const splices: { at: number; key: string; insert?: Buffer }[] = [];
    for (const [name, entry] of edits) {
      const old = this.positionOf(name);
      if (old !== undefined) splices.push({ at: old, key: this.keyAt(old) });
      if (!entry) continue;
      const key = sortKey(name, entry.mode);
      const insert = Buffer.from(`${entry.mode.toString(8)} ${name}\0${' '.repeat(ID_BYTES)}`);
      insert.write(entry.id, insert.length - ID_BYTES, 'hex');
      splices.push({ at: this.firstFrom(key), key, insert });
    }
    splices.sort((a, b) => (a.key === b.key ? 0 : a.key < b.key ? -1 : 1));
    const parts: Buffer[] = [];
    let next = 0;
    for (const { at, insert } of splices) {
      if (at > next) parts.push(this.body.subarray(this.startOf(next), this.startOf(at)));
      if (insert) parts.push(insert);
      next = Math.max(next, insert ? at : at + 1);
    }
    parts.push(this.body.subarray(this.startOf(next)));
    return Tree.parse(Buffer.concat(parts));
  }

  private positionOf(name: string): number | undefined {
    const fileKey = sortKey(name, Mode.file);
    for (const key of [fileKey, `${fileKey}/`]) {
      const n = this.firstFrom(key);
      if (n < this.size && this.keyAt(n) === key) return n;
    }
    return undefined;
  }

  private firstFrom(key: string): number {
    return firstFrom(key, this.size, (n) => this.keyAt(n));
  }

  private startOf(n: number): number {
    return this.starts[n] ?? this.body.length;
  }

  private spaceOf(n: number): number {
    let at = this.startOf(n);
    while (at < this.body.length && this.body[at] !== 0x20) at++;
    return at;
  }

  private modeOf(n: number): number {
    let mode = 0;
    for (let at = this.startOf(n), end = this.spaceOf(n); at < end; at++) {
      mode = mode * 8 + ((this.body[at] ?? 0) & 0x07);
    }
    return mode;
  }
}
