import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { inflateSync } from 'node:zlib';
import { applyDelta } from './delta.ts';
import { damaged, type GitObject, ID_BYTES, OBJECT_TYPES, readOffsetNumber } from './object.ts';
import { checkPackIndex, findOffset } from './pack-index.ts';
import type { Recent } from './recent.ts';

const OFFSET_DELTA = 6;
const ID_DELTA = 7;
const MAX_HEADER_BYTES = 32;
const MAX_DELTA_DEPTH = 10_000;

/**
 * Reads single objects by position, where isomorphic-git holds the whole pack in memory. The file stays open,
 * so it can still be read after `git gc` has deleted it.
 */
export class PackReader {
  private readonly index: Buffer;
  private readonly fd: number;

  constructor(
    private readonly stem: string,
    private readonly bases: Recent<GitObject>,
  ) {
    this.index = checkPackIndex(readFileSync(`${stem}.idx`));
    this.fd = openSync(`${stem}.pack`, 'r');
  }

  has(id: Buffer): boolean {
    return findOffset(this.index, id) !== undefined;
  }

  read(id: Buffer): GitObject | undefined {
    const start = findOffset(this.index, id);
    if (start === undefined) return undefined;
    const deltas: { key: string; data: Buffer }[] = [];
    let object: GitObject | undefined;
    for (let offset: number | undefined = start; !object; ) {
      if (offset === undefined || deltas.length > MAX_DELTA_DEPTH)
        throw damaged(`${this.stem}.pack lacks a base`);
      const key = `${this.stem}@${offset}`;
      object = this.bases.get(key);
      if (object) break;
      const { kind, data, base } = this.entryAt(offset);
      const type = OBJECT_TYPES[kind - 1];
      if (type) {
        object = { type, body: data };
        if (deltas.length > 0) this.bases.set(key, object);
      } else {
        deltas.push({ key, data });
        offset = base;
      }
    }
    for (const { key, data } of deltas.reverse()) {
      object = { type: object.type, body: applyDelta(object.body, data) };
      this.bases.set(key, object);
    }
    return object;
  }

  close(): void {
    closeSync(this.fd);
  }

  private entryAt(offset: number): { kind: number; data: Buffer; base: number | undefined } {
    const header = this.bytesAt(offset, MAX_HEADER_BYTES);
    let at = 0;
    let byte = header.readUInt8(at++);
    const kind = (byte >> 4) & 0x07;
    let size = byte & 0x0f;
    for (let scale = 16; byte & 0x80; scale *= 128) {
      byte = header.readUInt8(at++);
      size += (byte & 0x7f) * scale;
    }
    let base: number | undefined;
    if (kind === OFFSET_DELTA) {
      const distance = readOffsetNumber(header, at);
      base = offset - distance.value;
      at = distance.end;
    } else if (kind === ID_DELTA) {
      base = findOffset(this.index, header.subarray(at, at + ID_BYTES));
      at += ID_BYTES;
    }
    // A pack does not say where a stream ends. This is more than deflate can need, and inflate ignores the rest.
    const stream = this.bytesAt(offset + at, Math.ceil(size * 1.15) + 256);
    return { kind, base, data: inflateSync(stream, { chunkSize: Math.max(size + 1, 64) }) };
  }

  private bytesAt(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(this.fd, bytes, 0, length, position));
  }
}
