import { damaged } from './object.ts';

/** Rebuilds an object from its base and a pack's list of copies and insertions. */
export function applyDelta(base: Buffer, delta: Buffer): Buffer {
  let at = 0;
  const readSize = (): number => {
    for (let size = 0, scale = 1; ; scale *= 128) {
      const byte = delta.readUInt8(at++);
      size += (byte & 0x7f) * scale;
      if (byte < 0x80) return size;
    }
  };
  /** Little-endian, with a byte present only where its bit is set. */
  const readSparse = (bits: number): number => {
    let value = 0;
    for (let rest = bits, scale = 1; rest > 0; rest >>= 1, scale *= 256) {
      if (rest & 1) value += delta.readUInt8(at++) * scale;
    }
    return value;
  };

  if (readSize() !== base.length) throw damaged('a packed object does not fit its base');
  const result = Buffer.allocUnsafe(readSize());
  let written = 0;
  while (at < delta.length) {
    const command = delta.readUInt8(at++);
    if (command & 0x80) {
      const from = readSparse(command & 0x0f);
      const length = readSparse((command >> 4) & 0x07) || 0x10000;
      written += base.copy(result, written, from, from + length);
    } else {
      written += delta.copy(result, written, at, at + command);
      at += command;
    }
  }
  if (written !== result.length) throw damaged('a packed object is cut short');
  return result;
}
