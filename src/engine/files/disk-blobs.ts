import { createHash, randomUUID } from 'node:crypto';
import { constants, createReadStream, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { chmod, copyFile, type FileHandle, open, rename, rm, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { CrewfoldError } from '../errors.ts';
import type { Blobs } from './blobs.ts';
import type { Content } from './content.ts';
import { diskError } from './disk-errors.ts';
import { ifPresent, lstatIfPresent, stagedNameIn } from './disk-tree.ts';
import type { BlobRef } from './stand-in.ts';

const HOUR_MS = 60 * 60 * 1000;
const KEPT_FOR_MS = { whole: HOUR_MS, part: 7 * 24 * HOUR_MS };

export async function withFile<T>(
  location: string,
  flags: string | number,
  work: (file: FileHandle) => Promise<T>,
): Promise<T> {
  const file = await open(location, flags, 0o600);
  return work(file).finally(() => file.close());
}

export async function hashOfFile(location: string, size: number, signal?: AbortSignal): Promise<string> {
  const hash = createHash('sha1').update(`blob ${size}\0`);
  for await (const chunk of createReadStream(location, { highWaterMark: 1024 * 1024, signal }))
    hash.update(chunk);
  return hash.digest('hex');
}

/** The disk side of the blob port: one file for each hash. Copies share their blocks where the disk can. */
export class DiskBlobs implements Blobs {
  private readonly prepared = new Map<string, string>();

  constructor(
    private readonly folder: string,
    private readonly root: string,
  ) {}

  has(hash: string): boolean {
    return existsSync(this.whole(hash));
  }

  async put({ hash, bytes }: Content): Promise<void> {
    if (this.has(hash)) return utimes(this.whole(hash), new Date(), new Date());
    await this.add(hash, (temporary) => withFile(temporary, 'wx', (file) => file.writeFile(bytes)));
  }

  /** Keeps a copy of a file. `isUnchanged` is asked afterwards, and the copy counts only if it says yes. */
  async take(hash: string, location: string, isUnchanged: () => boolean): Promise<void> {
    await this.add(hash, async (temporary) => {
      await copyFile(location, temporary, constants.COPYFILE_FICLONE);
      await chmod(temporary, 0o600);
      if (!isUnchanged()) throw new CrewfoldError('conflict', 'raced', 'It changed while it was read.');
    });
  }

  async read(hash: string, offset: number, length: number): Promise<Uint8Array | undefined> {
    if (!this.has(hash)) return undefined;
    const { buffer, bytesRead } = await withFile(this.whole(hash), 'r', (file) =>
      file.read(Buffer.allocUnsafeSlow(length), 0, length, offset),
    );
    return buffer.subarray(0, bytesRead);
  }

  received(hash: string): number {
    return lstatIfPresent(this.part(hash))?.size ?? 0;
  }

  async receive(hash: string, offset: number, bytes: Uint8Array): Promise<void> {
    mkdirSync(this.folder, { recursive: true });
    await withFile(this.part(hash), constants.O_WRONLY | constants.O_CREAT, async (file) => {
      for (let at = 0; at < bytes.length; )
        at += (await file.write(bytes, at, bytes.length - at, offset + at)).bytesWritten;
    }).catch((error) => Promise.reject(diskError('write in', this.folder, error)));
  }

  async complete({ hash, size }: BlobRef): Promise<void> {
    if (this.has(hash)) return;
    if (this.received(hash) === size && (await hashOfFile(this.part(hash), size)) === hash) {
      return this.add(hash, (temporary) => rename(this.part(hash), temporary));
    }
    await rm(this.part(hash), { force: true });
    throw new CrewfoldError('failed', 'transfer-damaged', 'It arrived damaged, and is fetched again.');
  }

  async prepare(hash: string): Promise<void> {
    if (existsSync(this.prepared.get(hash) ?? '')) return;
    const temporary = stagedNameIn(this.root);
    await this.copy(hash, temporary);
    this.prepared.set(hash, temporary);
  }

  /** Puts a flushed copy at `location`, which is in the data folder. */
  async copyTo(hash: string, location: string): Promise<void> {
    const prepared = this.prepared.get(hash);
    this.prepared.delete(hash);
    await (prepared && existsSync(prepared) ? rename(prepared, location) : this.copy(hash, location));
  }

  async sweep(inUse: () => ReadonlySet<string>): Promise<void> {
    const old = (ifPresent(() => readdirSync(this.folder)) ?? []).filter((name) => {
      const age = Date.now() - (lstatIfPresent(join(this.folder, name))?.ctimeMs ?? 0);
      return age > (name.endsWith('.part') ? KEPT_FOR_MS.part : KEPT_FOR_MS.whole);
    });
    const used = old.length > 0 ? inUse() : new Set();
    for (const name of old) if (!used.has(name)) await rm(join(this.folder, name), { force: true });
  }

  private async copy(hash: string, location: string): Promise<void> {
    try {
      await copyFile(this.whole(hash), location, constants.COPYFILE_FICLONE);
      await withFile(location, 'r+', (file) => file.sync());
    } catch (error) {
      await rm(location, { force: true });
      throw diskError('write in', this.root, error);
    }
  }

  private async add(hash: string, fill: (temporary: string) => Promise<void>): Promise<void> {
    const temporary = join(this.folder, randomUUID());
    try {
      mkdirSync(this.folder, { recursive: true });
      await fill(temporary);
      await withFile(temporary, 'r+', (file) => file.sync());
      await rename(temporary, this.whole(hash));
      if (process.platform !== 'win32') await withFile(this.folder, 'r', (folder) => folder.sync());
    } catch (error) {
      await rm(temporary, { force: true });
      throw diskError('write in', this.folder, error);
    }
  }

  private whole(hash: string): string {
    return join(this.folder, hash);
  }

  private part(hash: string): string {
    return join(this.folder, `${hash}.part`);
  }
}
