import { createHash } from 'node:crypto';
import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { compress } from './compress.ts';
import { allFinished, flushFolder, moveInto, remove, type Scratch } from './durable.ts';
import { type GitObject, OBJECT_TYPES, type ObjectId } from './object.ts';
import { encodePackIndex, type PackedAt } from './pack-index.ts';

const HEADER_BYTES = 12;
const BUFFER_BYTES = 1024 * 1024;

/** Streams many objects into one pack: two flushes in all, where loose files need one each. */
export class PackWriter {
  private readonly objects = new Map<ObjectId, PackedAt>();
  private buffered: Buffer[] = [Buffer.alloc(HEADER_BYTES)];
  private written = 0;
  private size = HEADER_BYTES;

  private constructor(
    private readonly scratch: Scratch,
    private readonly path: string,
    private readonly file: FileHandle,
  ) {}

  static async open(scratch: Scratch): Promise<PackWriter> {
    const path = scratch.newPath();
    return new PackWriter(scratch, path, await open(path, 'wx+', 0o444));
  }

  async add(id: ObjectId, object: GitObject): Promise<void> {
    if (this.objects.has(id)) return;
    const entry = Buffer.concat([entryHeader(object), await compress(object.type, object.body)]);
    this.objects.set(id, { offset: this.size, crc: crc32(entry) });
    this.buffered.push(entry);
    this.size += entry.length;
    if (this.size - this.written >= BUFFER_BYTES) await this.drain();
  }

  /** Git finds a pack by its index, so the index goes last. */
  async finish(packFolder: string): Promise<void> {
    await this.drain();
    const header = Buffer.alloc(HEADER_BYTES, 'PACK');
    header.writeUInt32BE(2, 4);
    header.writeUInt32BE(this.objects.size, 8);
    await this.file.write(header, 0, HEADER_BYTES, 0);
    const checksum = await this.checksum();
    await this.file.writeFile(checksum);
    await this.file.sync();
    await this.file.close();
    const stem = join(packFolder, `pack-${checksum.toString('hex')}`);
    await allFinished(moveInto(this.path, `${stem}.pack`).map(flushFolder));
    await this.scratch.replace(`${stem}.idx`, encodePackIndex(this.objects, checksum), 0o444);
  }

  async discard(): Promise<void> {
    await this.file.close();
    remove(this.path);
  }

  private async drain(): Promise<void> {
    await this.file.writeFile(Buffer.concat(this.buffered));
    this.buffered = [];
    this.written = this.size;
  }

  /** The count in the header is known only at the end, so the pack is read back to hash it. */
  private async checksum(): Promise<Buffer> {
    const hash = createHash('sha1');
    const buffer = Buffer.allocUnsafe(BUFFER_BYTES);
    for (let position = 0; ; ) {
      const { bytesRead } = await this.file.read(buffer, 0, BUFFER_BYTES, position);
      if (bytesRead === 0) return hash.digest();
      hash.update(buffer.subarray(0, bytesRead));
      position += bytesRead;
    }
  }
}

function entryHeader({ type, body }: GitObject): Buffer {
  const bytes: number[] = [];
  let byte = ((OBJECT_TYPES.indexOf(type) + 1) << 4) | (body.length & 0x0f);
  for (let rest = body.length >>> 4; rest > 0; rest >>>= 7) {
    bytes.push(byte | 0x80);
    byte = rest & 0x7f;
  }
  return Buffer.from([...bytes, byte]);
}
