import { createDecoder, readAny } from 'lib0/decoding';
import { createEncoder, toUint8Array, writeAny } from 'lib0/encoding';

/** Plain data as bytes: what JSON holds, plus `Uint8Array` and `undefined`. */
export function encode(value: unknown): Uint8Array {
  const encoder = createEncoder();
  writeAny(encoder, value as Parameters<typeof writeAny>[1]);
  return toUint8Array(encoder);
}

export const decode = <T>(bytes: Uint8Array): T => readAny(createDecoder(bytes));
