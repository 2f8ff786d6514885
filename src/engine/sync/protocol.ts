import { z } from 'zod';
import { CrewfoldError } from '../errors.ts';
import { MAX_FILE_BYTES } from '../limits.ts';
import { decodeWithin, encode } from '../state/encoding.ts';

export const PROTOCOL = 1;

/** A batch may carry a file and its base. */
export const MAX_MESSAGE_BYTES = 2 * MAX_FILE_BYTES + 8 * 1024 * 1024;
const MESSAGE_LIMITS = { values: 100_000, depth: 8 };
export const CHUNK_BYTES = 256 * 1024;
export const FILES_PER_MESSAGE = 500;
/** A message is closed once it holds this much. */
export const BYTES_PER_MESSAGE = 2 * 1024 * 1024;

/** One ordered, reliable connection. */
export interface Link {
  /** Resolves when the bytes have left, or the link has closed. Never rejects. */
  send(bytes: Uint8Array): Promise<void>;
  close(): void;
}

/** What the owner of a link tells the side that it feeds. */
export interface Session {
  /** Resolves once the message has been dealt with, and never rejects. */
  receive(bytes: Uint8Array): Promise<void>;
  closed(): void;
}

const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array);
const count = z.int().nonnegative();
const id = z.string().regex(/^[\w-]{1,32}$/);
const list = <T extends z.ZodType>(item: T) => z.array(item);

const Placed = z.object({ path: z.string().max(4096), hash: z.hash('sha1'), executable: z.boolean() });
export type Placed = z.infer<typeof Placed>;

/** Names one state of a file's Y.Doc: the revision at which it was seeded, and its edits since. */
const DocVersion = z.object({ origin: count, edits: count });
export type DocVersion = z.infer<typeof DocVersion>;

/** A row of the catalog. Only the host writes rows, and numbers each write with `rev`. */
const Entry = z.object({
  id,
  rev: count,
  /** Absent once the file is deleted. */
  file: z.object({ ...Placed.shape, ...DocVersion.shape, size: count }).optional(),
});
export type Entry = z.infer<typeof Entry>;
export type LiveFile = NonNullable<Entry['file']>;

/** A file's content: plain `bytes`, or a Y.Doc `update` on top of the version `onto`, or of nothing. */
const Payload = z.object({ bytes: bytes.optional(), update: bytes.optional(), onto: DocVersion.optional() });
export type Payload = z.infer<typeof Payload>;

/**
 * The base is from before the replica started afresh, and counts only if the host's history holds it. If so, and
 * the host no longer has the file, an unchanged one is dropped as deleted, or is kept all the same.
 */
const Doubt = z.enum(['drop', 'keep']);
export type Doubt = z.infer<typeof Doubt>;

/** Everything that a replica did to one file since `base`. Without `file` or `hash` it is a deletion. */
const Batch = z.object({
  ...Payload.shape,
  id,
  seq: count,
  base: Placed.optional(),
  file: Placed.optional(),
  /** In place of `base` and `file`, for an update that changes the text alone: the hash that it leads to. */
  hash: Placed.shape.hash.optional(),
  baseBytes: bytes.optional(),
  /** The replica has sent all that it has. If the base is missing, it is lost. */
  whole: z.boolean().optional(),
  doubt: Doubt.optional(),
  /** With a base in doubt: the file in the last commit that both sides have. */
  committed: bytes.optional(),
});
export type Batch = z.infer<typeof Batch>;

const News = z.object({
  ...Entry.shape,
  ...Payload.shape,
  /** The batch that this row includes. */
  ack: count.optional(),
  /** The batch's update was applied as it came, so both sides hold the same Y.Doc. */
  exact: z.boolean().optional(),
  /** Answers a `want`. With no content, the host leaves the file out for now. */
  answer: z.boolean().optional(),
});
export type News = z.infer<typeof News>;

const Want = z.object({ id, have: DocVersion.optional(), vector: bytes.optional() });
export type Want = z.infer<typeof Want>;

/** Without a reason, the host asks for the batch again with its whole content and base. */
const Refusal = z.object({ id, seq: count, reason: z.string().optional() });
export type Refusal = z.infer<typeof Refusal>;

const Pull = z.object({ type: z.literal('pull'), hash: Placed.shape.hash, offset: count });
/** Without bytes, the sender does not have that content. */
const Chunk = z.object({ ...Pull.shape, type: z.literal('chunk'), bytes: bytes.optional() });
export type TransferMessage = z.infer<typeof Pull | typeof Chunk>;

export const isTransfer = (message: { type: string }): message is TransferMessage =>
  message.type === 'pull' || message.type === 'chunk';

export const ReplicaMessage = z.discriminatedUnion('type', [
  Pull,
  Chunk,
  z.object({
    type: z.literal('hello'),
    protocol: count,
    epoch: z.string().optional(),
    cursor: count,
    latest: count,
  }),
  /** Answered with `current`. */
  z.object({ type: z.literal('ping') }),
  z.object({ type: z.literal('want'), wants: list(Want) }),
  z.object({ type: z.literal('batches'), batches: list(Batch) }),
]);
export type ReplicaMessage = z.infer<typeof ReplicaMessage>;

export const HostMessage = z.discriminatedUnion('type', [
  Pull,
  Chunk,
  /** With `afresh` the epoch does not continue the replica's, so its ids and revisions mean nothing. */
  z.object({ type: z.literal('welcome'), epoch: z.string(), afresh: Doubt.optional(), host: z.string() }),
  z.object({ type: z.literal('news'), news: list(News) }),
  /** Every row after the replica's cursor has been sent. */
  z.object({ type: z.literal('current') }),
  z.object({ type: z.literal('refused'), refusals: list(Refusal) }),
  z.object({ type: z.literal('paused'), reason: z.string().optional() }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);
export type HostMessage = z.infer<typeof HostMessage>;

export function send(link: Link, message: HostMessage | ReplicaMessage): Promise<void> {
  return link.send(encode(message));
}

export function parse<T>(schema: z.ZodType<T>, message: Uint8Array): T {
  try {
    return schema.parse(decodeWithin(message, MESSAGE_LIMITS));
  } catch {
    throw protocolError('it is malformed');
  }
}

export function protocolError(cause: string): CrewfoldError {
  return new CrewfoldError('usage', 'bad-message', `A sync message was refused: ${cause}.`);
}

export const sameDoc = (a: DocVersion | undefined, b: DocVersion | undefined): boolean =>
  a !== undefined && a.origin === b?.origin && a.edits === b.edits;

export const docVersion = ({ origin, edits }: DocVersion): DocVersion => ({ origin, edits });

export const placed = (path: string, { hash, executable }: Omit<Placed, 'path'>): Placed => ({
  path,
  hash,
  executable,
});

export const newFileId = (): string => crypto.randomUUID().replaceAll('-', '').slice(-15);

export const weightOf = ({
  bytes,
  update,
  baseBytes,
  committed,
}: Payload & Pick<Batch, 'baseBytes' | 'committed'>): number =>
  (bytes?.length ?? 0) + (update?.length ?? 0) + (baseBytes?.length ?? 0) + (committed?.length ?? 0);

/** Splits items into runs that each fit a message. */
export function* inMessages<T>(items: Iterable<T>, weigh: (item: T) => number): Generator<T[]> {
  let run: T[] = [];
  let weight = 0;
  for (const item of items) {
    run.push(item);
    weight += weigh(item);
    if (run.length < FILES_PER_MESSAGE && weight < BYTES_PER_MESSAGE) continue;
    yield run;
    [run, weight] = [[], 0];
  }
  if (run.length > 0) yield run;
}
