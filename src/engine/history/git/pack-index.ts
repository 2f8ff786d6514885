import { createHash } from 'node:crypto';
import { ID_BYTES, type ObjectId, unsupported } from './object.ts';

const MAGIC = 0xff744f63;
const FANOUT_AT = 8;
const IDS_AT = FANOUT_AT + 256 * 4;
/** An offset with this bit set is a position in the table of 8-byte offsets. */
const LARGE = 0x80000000;

export interface PackedAt {
  readonly offset: number;
  readonly crc: number;
}

export function checkPackIndex(index: Buffer): Buffer {
  if (index.length >= IDS_AT && index.readUInt32BE(0) === MAGIC && index.readUInt32BE(4) === 2) return index;
  throw unsupported('has a pack index that is not version 2', 'Run `git -c pack.indexVersion=2 repack -ad`');
}

export function findOffset(index: Buffer, id: Buffer): number | undefined {
  const countUpTo = (byte: number) => (byte < 0 ? 0 : index.readUInt32BE(FANOUT_AT + byte * 4));
  let low = countUpTo(id.readUInt8(0) - 1);
  let high = countUpTo(id.readUInt8(0));
  while (low < high) {
    const middle = (low + high) >>> 1;
    const order = id.compare(index, IDS_AT + middle * ID_BYTES, IDS_AT + (middle + 1) * ID_BYTES);
    if (order < 0) high = middle;
    else if (order > 0) low = middle + 1;
    else {
      const count = countUpTo(255);
      const offsetsAt = IDS_AT + count * (ID_BYTES + 4);
      const offset = index.readUInt32BE(offsetsAt + middle * 4);
      if (offset < LARGE) return offset;
      return Number(index.readBigUInt64BE(offsetsAt + count * 4 + (offset - LARGE) * 8));
    }
  }
  return undefined;
}

export function encodePackIndex(objects: ReadonlyMap<ObjectId, PackedAt>, packChecksum: Buffer): Buffer {
  const sorted = [...objects].sort(([a], [b]) => (a < b ? -1 : 1));
  const crcsAt = IDS_AT + sorted.length * ID_BYTES;
  const offsetsAt = crcsAt + sorted.length * 4;
  const tables = Buffer.alloc(offsetsAt + sorted.length * 4);
  const large: Buffer[] = [];
  tables.writeUInt32BE(MAGIC, 0);
  tables.writeUInt32BE(2, 4);
  sorted.forEach(([id, { offset, crc }], n) => {
    tables.write(id, IDS_AT + n * ID_BYTES, 'hex');
    tables.writeUInt32BE(crc, crcsAt + n * 4);
    tables.writeUInt32BE(offset < LARGE ? offset : LARGE + large.length, offsetsAt + n * 4);
    if (offset >= LARGE) large.push(Buffer.from(offset.toString(16).padStart(16, '0'), 'hex'));
  });
  for (let byte = 0, count = 0; byte < 256; byte++) {
    while (count < sorted.length && tables[IDS_AT + count * ID_BYTES] === byte) count++;
    tables.writeUInt32BE(count, FANOUT_AT + byte * 4);
  }
  const body = Buffer.concat([tables, ...large, packChecksum]);
  return Buffer.concat([body, createHash('sha1').update(body).digest()]);
}
