import { createDecoder, hasContent, readVarUint8Array } from 'lib0/decoding';
import { encode, writeVarUint, writeVarUint8Array } from 'lib0/encoding';
import { modifyAwarenessUpdate } from 'y-protocols/awareness';
import * as Y from 'yjs';

export const MAX_ROOM_MESSAGE_BYTES = 32 * 1024 * 1024;
const MAX_PRESENCE_BYTES = 64 * 1024;
const MAX_PRESENCE_DEPTH = 32;

/** The numbers that begin each of y-websocket's messages. `vector` and `state` are its sync steps 1 and 2. */
const HEADS = { vector: [0, 0], state: [0, 1], update: [0, 2], presence: [1], 'who-is-here': [3] };
type Kind = keyof typeof HEADS;

export interface RoomMessage {
  readonly kind: Kind;
  readonly body: Uint8Array;
}

export function encodeMessage(kind: Exclude<Kind, 'who-is-here'>, body: Uint8Array): Uint8Array {
  return encode((encoder) => {
    for (const number of HEADS[kind]) writeVarUint(encoder, number);
    writeVarUint8Array(encoder, body);
  });
}

/** `undefined` for anything that is not one whole, readable message. Never throws. */
export function decodeMessage(bytes: Uint8Array): RoomMessage | undefined {
  const kind = (Object.keys(HEADS) as Kind[]).find((it) => HEADS[it].every((head, at) => bytes[at] === head));
  if (!kind) return undefined;
  // A copy, since lib0 reads past the end of a view into whatever shares its buffer.
  const decoder = createDecoder(new Uint8Array(bytes.subarray(HEADS[kind].length)));
  try {
    const body = kind === 'who-is-here' ? new Uint8Array() : readVarUint8Array(decoder);
    return !hasContent(decoder) && isReadable(kind, body) ? { kind, body } : undefined;
  } catch {
    return undefined;
  }
}

function isReadable(kind: Kind, body: Uint8Array): boolean {
  if (kind === 'who-is-here') return true;
  if (kind === 'vector') return Y.decodeStateVector(body) !== undefined;
  if (kind === 'presence') return body.length <= MAX_PRESENCE_BYTES && isPresence(body);
  return Y.decodeUpdate(body).structs.every(isSound);
}

/** Yjs trusts that an item has a length, and refers only to what its author wrote before it. */
function isSound(struct: Y.AbstractStruct): boolean {
  const { client, clock } = struct.id;
  const neighbours = struct instanceof Y.Item ? [struct.origin, struct.rightOrigin, struct.parent] : [];
  return (
    struct.length > 0 &&
    Number.isSafeInteger(clock + struct.length) &&
    !neighbours.some((id) => id instanceof Y.ID && id.client === client && id.clock >= clock)
  );
}

function isPresence(body: Uint8Array): boolean {
  let plain = true;
  modifyAwarenessUpdate(body, (state: unknown) => {
    plain &&= typeof state === 'object' && isShallow(state, MAX_PRESENCE_DEPTH);
    return null;
  });
  return plain;
}

function isShallow(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return depth > 0 && Object.values(value).every((inner) => isShallow(inner, depth - 1));
}
