import { createHash } from 'node:crypto';
import { MAX_TEXT_BYTES } from '../limits.ts';
import { blobRefIn } from './stand-in.ts';

/** The id that git gives these bytes as a blob, so that files, sync and history share one hash. */
export type ContentHash = string;

/** One version of a file, without its bytes. */
export interface Version {
  readonly hash: ContentHash;
  readonly executable: boolean;
  /** The content is kept among the blobs, and `bytes` are only its stand-in. */
  readonly large?: true;
}

export interface Content extends Version {
  readonly bytes: Uint8Array;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export function hashOf(bytes: Uint8Array): ContentHash {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

export function bytesOf(text: string): Uint8Array {
  return encoder.encode(text);
}

export function contentOf(data: Uint8Array | string, executable = false): Content {
  const bytes = typeof data === 'string' ? bytesOf(data) : data;
  const blob = blobRefIn(bytes);
  return blob
    ? { hash: blob.hash, executable, bytes, large: true }
    : { hash: hashOf(bytes), executable, bytes };
}

/** The exact text, byte order mark included; `undefined` for what is binary, not UTF-8 or too large. */
export function textOf(bytes: Uint8Array): string | undefined {
  if (bytes.length > MAX_TEXT_BYTES || bytes.includes(0)) return undefined;
  try {
    return decoder.decode(bytes);
  } catch {
    return undefined;
  }
}

/** Without the bytes, or whatever else came with it. */
export const plainVersion = ({ hash, executable, large }: Version): Version =>
  large ? { hash, executable, large } : { hash, executable };

/** Two missing files are the same, too. */
export function sameVersion(a: Version | undefined, b: Version | undefined): boolean {
  return a?.hash === b?.hash && a?.executable === b?.executable;
}
