import { promisify } from 'node:util';
import { deflate, inflateSync } from 'node:zlib';
import { CrewfoldError } from '../../errors.ts';
import { OBJECT_TYPES } from '../git/object.ts';

/** Before compression. With base 64 on top, a piece still fits in one request. */
export const PIECE_BYTES = 1024 * 1024;

/** Its type's number, and its length. */
const HEADER_BYTES = 5;
const MAX_OBJECT_BYTES = 2 ** 30;

const TYPES = [...OBJECT_TYPES, 'difference'] as const;

/** A git object, or its difference from another. */
export interface Sent {
  readonly type: (typeof TYPES)[number];
  readonly body: Buffer;
}

/** A part of a stream of objects, which may end inside one. */
export interface Piece {
  readonly data: Buffer;
  readonly last: boolean;
}

export function badTransfer(why: string): CrewfoldError {
  const message = `History from another device was refused: ${why}. Nothing here has changed. Run \`git fsck\` on that device.`;
  return new CrewfoldError('failed', 'bad-transfer', message);
}

export async function* cutIntoPieces(objects: AsyncIterable<Sent>): AsyncGenerator<Piece> {
  const pack = (parts: Buffer[]) => promisify(deflate)(Buffer.concat(parts), { level: 1 });
  let parts: Buffer[] = [];
  let room = PIECE_BYTES;
  for await (const { type, body } of objects) {
    const header = Buffer.alloc(HEADER_BYTES, TYPES.indexOf(type));
    header.writeUInt32BE(body.length, 1);
    for (let rest of [header, body]) {
      while (rest.length > room) {
        yield { data: await pack([...parts, rest.subarray(0, room)]), last: false };
        [rest, parts, room] = [rest.subarray(room), [], PIECE_BYTES];
      }
      parts.push(rest);
      room -= rest.length;
    }
  }
  yield { data: await pack(parts), last: true };
}

/** Puts objects together again. */
export class PieceReader {
  private held: Buffer[] = [];
  private heldBytes = 0;
  private needed = HEADER_BYTES;

  /** The objects that this piece completes. */
  read({ data, last }: Piece): Sent[] {
    const bytes = unpack(data);
    this.held.push(bytes);
    this.heldBytes += bytes.length;
    const objects = this.heldBytes < this.needed ? [] : this.takeWhole();
    if (last && this.heldBytes > 0) throw badTransfer('it ends inside an object');
    return objects;
  }

  private takeWhole(): Sent[] {
    const objects: Sent[] = [];
    let rest = Buffer.concat(this.held);
    for (this.needed = HEADER_BYTES; rest.length >= HEADER_BYTES; this.needed = HEADER_BYTES) {
      const type = TYPES[rest.readUInt8(0)];
      this.needed += rest.readUInt32BE(1);
      if (!type || this.needed > MAX_OBJECT_BYTES)
        throw badTransfer('an object is of no known type, or over 1 GiB');
      if (rest.length < this.needed) break;
      objects.push({ type, body: rest.subarray(HEADER_BYTES, this.needed) });
      rest = rest.subarray(this.needed);
    }
    [this.held, this.heldBytes] = [[rest], rest.length];
    return objects;
  }
}

function unpack(data: Buffer): Buffer {
  try {
    return inflateSync(data, { maxOutputLength: PIECE_BYTES });
  } catch {
    throw badTransfer('a piece is unreadable or too large');
  }
}
