import { applyDelta, createDelta, getDeltaTargetSize } from 'fossil-delta';
import { asBuffer, type GitObject, ID_BYTES, type ObjectId } from '../git/object.ts';
import type { ObjectStore } from '../git/object-store.ts';
import { badTransfer, type Sent } from './pieces.ts';

/** Differences are for following a host edit by edit. Past these, whole objects are quicker. */
export const MAX_DIFFERENCES = 64;
const MAX_BYTES = 1024 * 1024;

/** The object as its difference from `base`, which the other side has, if that is smaller. */
export function asDifference(objects: ObjectStore, object: GitObject, base: ObjectId): Sent | undefined {
  const earlier = object.body.length <= MAX_BYTES ? objects.find(base) : undefined;
  if (earlier?.type !== object.type || earlier.body.length > MAX_BYTES) return undefined;
  const body = Buffer.concat([Buffer.from(base, 'hex'), createDelta<Uint8Array>(earlier.body, object.body)]);
  return body.length < object.body.length ? { type: 'difference', body } : undefined;
}

export function fromDifference(objects: ObjectStore, body: Buffer): GitObject {
  try {
    const [base, delta] = [objects.find(body.toString('hex', 0, ID_BYTES)), body.subarray(ID_BYTES)];
    if (base && getDeltaTargetSize(delta) <= MAX_BYTES)
      return { type: base.type, body: asBuffer(applyDelta<Uint8Array>(base.body, delta)) };
  } catch {
    // Refused below, as one without its base is.
  }
  throw badTransfer('a difference does not fit what is here');
}
