import { createHash } from 'node:crypto';
import { damaged, ID_BYTES, readOffsetNumber, unsupported } from './object.ts';
import { firstFrom } from './sorted-keys.ts';
import type { Entry } from './tree.ts';

const HEADER_BYTES = 12;
/** Positions within an entry. */
const Field = { mtime: 8, mode: 24, size: 36, id: 40, flags: 60, name: 62 } as const;
const EXTENDED_FLAG = 0x4000;
const MAX_NAME_LENGTH = 0xfff;

/** `.git/index`, edited by splicing so that entries on other paths keep their bytes. */
export class IndexFile {
  static readonly EMPTY = new IndexFile(Buffer.alloc(0), [0], 2);

  private constructor(
    /** Laid out as in versions 2 and 3. */
    private readonly bytes: Buffer,
    /** Where each entry starts, and then where the last one ends. */
    private readonly starts: readonly number[],
    private readonly version: number,
  ) {}

  static parse(file: Buffer): IndexFile {
    const valid = file.length >= HEADER_BYTES + ID_BYTES && file.toString('latin1', 0, 4) === 'DIRC';
    const version = valid ? file.readUInt32BE(4) : 0;
    if (version < 2 || version > 4) throw damaged('its index cannot be read');
    const { bytes, starts, end } = version === 4 ? expandEntries(file) : findEntries(file);
    // Extensions that start with a capital are caches, which git rebuilds. The others change what entries mean.
    for (let at = end; at + 8 <= file.length - ID_BYTES; at += 8 + file.readUInt32BE(at + 4)) {
      if (/^[A-Z]/.test(file.toString('latin1', at, at + 1))) continue;
      throw unsupported('has a split or sparse index', 'Run `git update-index --no-split-index`');
    }
    return new IndexFile(bytes, starts, Math.min(version, 3));
  }

  /**
   * Git trusts an entry's recorded size and time only if the index was written later than that time. Writing
   * the index again would make doubtful entries look safe, so their size is cleared, as git itself does.
   */
  distrustFrom(seconds: number): void {
    for (let n = 0; n < this.size; n++) {
      const at = this.startOf(n);
      if (this.bytes.readUInt32BE(at + Field.mtime) >= seconds) this.bytes.writeUInt32BE(0, at + Field.size);
    }
  }

  /**
   * The file with these paths set or removed. New entries have no size or time, so git compares their content
   * once, and cannot mistake a later save for what was committed.
   */
  encodeWith(edits: ReadonlyMap<string, Entry | undefined>): Buffer {
    const keyed = new Map([...edits].map(([path, entry]) => [Buffer.from(path).toString('latin1'), entry]));
    for (const [key, entry] of [...keyed]) {
      for (const rival of entry ? this.rivalsOf(key) : []) if (!keyed.has(rival)) keyed.set(rival, undefined);
    }
    const header = Buffer.alloc(HEADER_BYTES, 'DIRC');
    const parts: Buffer[] = [header];
    let [next, count] = [0, this.size];
    for (const key of [...keyed.keys()].sort()) {
      const at = this.firstFrom(key);
      if (at > next) parts.push(this.bytes.subarray(this.startOf(next), this.startOf(at)));
      // A path in conflict has one entry for each side.
      for (next = at; next < this.size && this.keyAt(next) === key; next++) count--;
      const entry = keyed.get(key);
      if (!entry) continue;
      parts.push(newEntry(key, entry));
      count++;
    }
    parts.push(this.bytes.subarray(this.startOf(next), this.startOf(this.size)), Buffer.alloc(ID_BYTES));
    header.writeUInt32BE(this.version, 4);
    header.writeUInt32BE(count, 8);
    const file = Buffer.concat(parts);
    const end = file.length - ID_BYTES;
    createHash('sha1').update(file.subarray(0, end)).digest().copy(file, end);
    return file;
  }

  /** Entries that cannot stand beside this file: files where it needs a folder, and files under its name. */
  private *rivalsOf(key: string): Generator<string> {
    for (let slash = key.indexOf('/'); slash > 0; slash = key.indexOf('/', slash + 1))
      yield key.slice(0, slash);
    const inside = `${key}/`;
    for (let n = this.firstFrom(inside); n < this.size && this.keyAt(n).startsWith(inside); n++)
      yield this.keyAt(n);
  }

  private get size(): number {
    return this.starts.length - 1;
  }

  private startOf(n: number): number {
    return this.starts[n] ?? this.bytes.length;
  }

  private keyAt(n: number): string {
    const from = nameAt(this.bytes, this.startOf(n));
    return this.bytes.toString('latin1', from, this.bytes.indexOf(0, from));
  }

  private firstFrom(key: string): number {
    return firstFrom(key, this.size, (n) => this.keyAt(n));
  }
}

interface Entries {
  bytes: Buffer;
  starts: number[];
  /** Where the extensions start in the file. */
  end: number;
}

/** With one to eight zero bytes after the name. */
const padded = (length: number): number => (length + 8) & ~7;

function nameAt(bytes: Buffer, entry: number): number {
  if (entry + Field.name > bytes.length) throw damaged('its index is cut short');
  return entry + Field.name + (bytes.readUInt16BE(entry + Field.flags) & EXTENDED_FLAG ? 2 : 0);
}

function findEntries(file: Buffer): Entries {
  const starts = [HEADER_BYTES];
  let at = HEADER_BYTES;
  for (let left = file.readUInt32BE(8); left > 0; left--) {
    const name = nameAt(file, at);
    const length = file.readUInt16BE(at + Field.flags) & MAX_NAME_LENGTH;
    at += padded((length < MAX_NAME_LENGTH ? name + length : file.indexOf(0, name)) - at);
    starts.push(at);
  }
  return { bytes: file, starts, end: at };
}

/** Version 4 stores each path as a change to the one before. */
function expandEntries(file: Buffer): Entries {
  const entries: Buffer[] = [];
  const starts = [0];
  let [at, size, key] = [HEADER_BYTES, 0, ''];
  for (let left = file.readUInt32BE(8); left > 0; left--) {
    const name = nameAt(file, at);
    const dropped = readOffsetNumber(file, name);
    const end = file.indexOf(0, dropped.end);
    if (end < 0) throw damaged('its index is cut short');
    key = key.slice(0, key.length - dropped.value) + file.toString('latin1', dropped.end, end);
    const entry = Buffer.allocUnsafe(padded(name - at + key.length)).fill(0);
    entry.write(key, file.copy(entry, 0, at, name), 'latin1');
    entries.push(entry);
    size += entry.length;
    starts.push(size);
    at = end + 1;
  }
  return { bytes: Buffer.concat(entries), starts, end: at };
}

function newEntry(key: string, { mode, id }: Entry): Buffer {
  const entry = Buffer.allocUnsafe(padded(Field.name + key.length)).fill(0);
  entry.writeUInt32BE(mode, Field.mode);
  entry.write(id, Field.id, 'hex');
  entry.writeUInt16BE(Math.min(key.length, MAX_NAME_LENGTH), Field.flags);
  entry.write(key, Field.name, 'latin1');
  return entry;
}
