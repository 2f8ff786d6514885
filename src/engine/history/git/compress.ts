import { promisify } from 'node:util';
import { deflate, deflateSync } from 'node:zlib';
import type { ObjectType } from './object.ts';

const deflateInPool = promisify(deflate);
const LARGE_BYTES = 64 * 1024;

export function compress(type: ObjectType, data: Buffer): Buffer | Promise<Buffer> {
  const chunkSize = data.length + 256;
  if (data.length < LARGE_BYTES) return deflateSync(data, { level: 1, chunkSize });
  // A large tree is mostly hashes: deflating it would take longer than the rest of the commit, to save a third.
  if (type === 'tree') return deflateSync(data, { level: 0, chunkSize });
  return deflateInPool(data, { level: 1, chunkSize });
}
