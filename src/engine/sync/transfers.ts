import { Serial } from '../changes/serial.ts';
import { CrewfoldError } from '../errors.ts';
import type { Blobs } from '../files/blobs.ts';
import { contentOf } from '../files/content.ts';
import { type BlobRef, blobRefIn, standInFor } from '../files/stand-in.ts';
import { MAX_FILE_BYTES, MAX_LARGE_FILE_BYTES } from '../limits.ts';
import { CHUNK_BYTES, type Link, protocolError, send, type TransferMessage } from './protocol.ts';

/** So much at most is ever ahead of a small edit on the link. */
const CHUNKS_ON_THE_WAY = 4;

const failure = (message: string) => new CrewfoldError('unavailable', 'transfer-failed', message);

/**
 * Content larger than a chunk travels by hash: a message holds its stand-in, and the receiver asks for the
 * chunks that it lacks, a few at a time. Both ends of a link have one of these.
 */
export class Transfers {
  private readonly fetches = new Serial();
  private readonly serving = new Serial();
  private readonly awaited = new Map<string, (bytes: Uint8Array | undefined) => void>();
  private open = true;

  constructor(
    private readonly blobs: Blobs | undefined,
    private readonly link: Link,
  ) {}

  /** What to put in a message for these bytes. */
  async wrap(bytes: Uint8Array): Promise<Uint8Array> {
    if (!this.blobs || bytes.length <= CHUNK_BYTES) return bytes;
    const content = contentOf(bytes);
    await this.blobs.put(content);
    return standInFor({ hash: content.hash, size: bytes.length });
  }

  /** Brings here what a message's bytes stand for, going on from where an earlier try stopped. */
  async fetch(bytes: Uint8Array | undefined): Promise<void> {
    const blob = blobRefIn(bytes);
    if (!blob) return;
    const { blobs } = this;
    if (!blobs || blob.size > MAX_LARGE_FILE_BYTES) throw failure('It is too large for this device.');
    await this.fetches.run(async () => {
      if (!blobs.has(blob.hash)) await this.pull(blobs, blob);
      if (blob.size > MAX_FILE_BYTES) await blobs.prepare(blob.hash);
    });
  }

  /** After `fetch`, the bytes themselves; or still their stand-in, for a large file. */
  async unwrap(bytes: Uint8Array): Promise<Uint8Array> {
    const blob = blobRefIn(bytes);
    if (!blob || blob.size > MAX_FILE_BYTES) return bytes;
    const whole = await this.blobs?.read(blob.hash, 0, blob.size);
    if (!whole) throw failure('It is no longer here, and is fetched again.');
    return blobRefIn(whole) ? bytes : whole;
  }

  async handle(message: TransferMessage): Promise<void> {
    const { hash, offset } = message;
    if (message.type === 'chunk') return this.awaited.get(`${hash} ${offset}`)?.(message.bytes);
    await this.serving.run(async () => {
      const bytes = await this.blobs?.read(hash, offset, CHUNK_BYTES).catch(() => undefined);
      if (this.open) await send(this.link, { type: 'chunk', hash, offset, bytes });
    });
  }

  close(): void {
    this.open = false;
    for (const arrived of this.awaited.values()) arrived(undefined);
  }

  private async pull(blobs: Blobs, blob: BlobRef): Promise<void> {
    const { hash, size } = blob;
    const chunks: Promise<Uint8Array | undefined>[] = [];
    let asked = blobs.received(hash);
    try {
      for (let offset = asked; offset < size; offset += CHUNK_BYTES) {
        for (; asked < size && chunks.length < CHUNKS_ON_THE_WAY; asked += CHUNK_BYTES)
          chunks.push(this.ask(hash, asked));
        const bytes = await chunks.shift();
        this.awaited.delete(`${hash} ${offset}`);
        if (!bytes) throw failure('The other device no longer has that version, or went away.');
        if (bytes.length !== Math.min(CHUNK_BYTES, size - offset))
          throw protocolError('a chunk has the wrong size');
        await blobs.receive(hash, offset, bytes);
      }
    } finally {
      this.awaited.clear();
    }
    await blobs.complete(blob);
  }

  private ask(hash: string, offset: number): Promise<Uint8Array | undefined> {
    return new Promise((arrived) => {
      if (!this.open) return arrived(undefined);
      this.awaited.set(`${hash} ${offset}`, arrived);
      void send(this.link, { type: 'pull', hash, offset });
    });
  }
}
