import { createDecoder, readAny, readUint8, readVarString, readVarUint } from 'lib0/decoding';
import { createEncoder, toUint8Array, writeAny } from 'lib0/encoding';

/** Most values are small, and making buffers for each took longer than filling them. */
const scratch = createEncoder();
const START = new Uint8Array(16 * 1024);

/** Plain data as bytes: what JSON holds, plus `Uint8Array` and `undefined`. */
export function encode(value: unknown): Uint8Array {
  const encoder = Object.assign(scratch, { cbuf: START, cpos: 0, bufs: [] });
  writeAny(encoder, value as Parameters<typeof writeAny>[1]);
  const bytes = toUint8Array(encoder);
  Object.assign(scratch, { cbuf: START, bufs: [] });
  return bytes;
}

export const decode = <T>(bytes: Uint8Array): T => readAny(createDecoder(bytes));

const ARRAY = 117;
const OBJECT = 118;

/** For bytes from another device: two of them can ask for a whole object, so values are counted as they are made. */
export function decodeWithin(bytes: Uint8Array, limits: { values: number; depth: number }): unknown {
  const decoder = createDecoder(bytes);
  let left = limits.values;
  const read = (depth: number): unknown => {
    const tag = bytes[decoder.pos];
    if (tag !== ARRAY && tag !== OBJECT) return readAny(decoder);
    readUint8(decoder);
    const length = readVarUint(decoder);
    left -= length;
    if (left < 0 || depth > limits.depth) throw new RangeError('Too many values, or nested too deep.');
    if (tag === ARRAY) return Array.from({ length }, () => read(depth + 1));
    const fields: Record<string, unknown> = {};
    for (let count = 0; count < length; count++) {
      const [key, value] = [readVarString(decoder), read(depth + 1)];
      if (key !== '__proto__') fields[key] = value;
    }
    return fields;
  };
  return read(1);
}
