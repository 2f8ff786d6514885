import type { Content, ContentHash } from './content.ts';
import type { BlobRef } from './stand-in.ts';

/** Content by hash, in device state: large files, and whatever is on its way between devices in chunks. */
export interface Blobs {
  has(hash: ContentHash): boolean;
  put(content: Content): Promise<void>;
  /** `undefined` if the blob is not here. */
  read(hash: ContentHash, offset: number, length: number): Promise<Uint8Array | undefined>;
  /** How much of a blob has arrived so far. That survives a restart. */
  received(hash: ContentHash): number;
  receive(hash: ContentHash, offset: number, bytes: Uint8Array): Promise<void>;
  /** Makes what has arrived a blob, durably. Rejects, and drops it, if it does not have its hash. */
  complete(blob: BlobRef): Promise<void>;
  /** Does the slow part of writing a large file ahead of time, so that the queue need not wait for it. */
  prepare(hash: ContentHash): Promise<void>;
  /** Removes the blobs that are not in use and have not been touched for a while. */
  sweep(inUse: () => ReadonlySet<ContentHash>): Promise<void>;
}
