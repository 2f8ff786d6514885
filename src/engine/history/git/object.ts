import { createHash } from 'node:crypto';
import { CrewfoldError } from '../../errors.ts';

export type ObjectId = string;
export type ObjectType = 'commit' | 'tree' | 'blob' | 'tag';

export interface GitObject {
  readonly type: ObjectType;
  readonly body: Buffer;
}

export const ID_BYTES = 20;
export const EMPTY_TREE: ObjectId = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

/** A type's number in a pack is its position here, counted from 1. */
export const OBJECT_TYPES: readonly ObjectType[] = ['commit', 'tree', 'blob', 'tag'];

export const isObjectId = (text: string): boolean => /^[0-9a-f]{40}$/.test(text);

export const headerOf = ({ type, body }: GitObject): Buffer => Buffer.from(`${type} ${body.length}\0`);

export function idOf(object: GitObject): ObjectId {
  return createHash('sha1').update(headerOf(object)).update(object.body).digest('hex');
}

export const asBuffer = (bytes: Uint8Array): Buffer =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** The variable-width number of pack offsets and of version 4 index paths. */
export function readOffsetNumber(bytes: Buffer, start: number): { value: number; end: number } {
  let end = start;
  let value = -1;
  for (let more = true; more; ) {
    const byte = bytes.readUInt8(end++);
    value = (value + 1) * 128 + (byte & 0x7f);
    more = byte >= 0x80;
  }
  return { value, end };
}

export function damaged(what: string): CrewfoldError {
  return new CrewfoldError(
    'failed',
    'repository-damaged',
    `The folder's git repository is damaged: ${what}. Your files are not affected. Run \`git fsck\`, or move .git out of the folder to start a new history.`,
  );
}

export function unsupported(what: string, wayOut: string): CrewfoldError {
  return new CrewfoldError(
    'failed',
    'repository-unsupported',
    `The folder's git repository ${what}, which Crewfold cannot work with. ${wayOut}, or move .git out of the folder to start a new history.`,
  );
}
