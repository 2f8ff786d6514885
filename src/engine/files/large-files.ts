import { readFileSync, type Stats } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { Serial } from '../changes/serial.ts';
import { CrewfoldError, codeOf } from '../errors.ts';
import { MAX_FILE_BYTES, MAX_LARGE_FILE_BYTES } from '../limits.ts';
import { type DiskBlobs, hashOfFile } from './disk-blobs.ts';
import { diskError } from './disk-errors.ts';
import { type DiskTree, ifPresent, tooLarge } from './disk-tree.ts';
import { blobRefIn, STAND_IN_BYTES } from './stand-in.ts';

/** A large file is written for a long time, so it is read only once it has been still. */
const STILL_MS = 200;

const stampOf = (stats: Stats | undefined) =>
  stats && [stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino].join();

/** Hashes large files and copies them into the blobs, one at a time and outside the queue. */
export class LargeFiles {
  onRead = (_path: string): void => {};
  private readonly known = new Map<
    string,
    { stamp: string | undefined; hash?: string; error?: CrewfoldError }
  >();
  private readonly reading = new Set<string>();
  private readonly jobs = new Serial();
  private readonly closing = new AbortController();

  constructor(
    private readonly tree: DiskTree,
    readonly blobs: DiskBlobs,
  ) {}

  /** A small file whose bytes read as a stand-in counts too, or it would be taken for other content. */
  statIfLarge(path: string): Stats | undefined {
    const stats = this.tree.stat(path);
    if (!stats?.isFile()) return undefined;
    if (stats.size > MAX_LARGE_FILE_BYTES) throw tooLarge(path, stats.size, MAX_LARGE_FILE_BYTES);
    const mayImitate = stats.size > STAND_IN_BYTES.least && stats.size <= STAND_IN_BYTES.most;
    const imitates = mayImitate && blobRefIn(ifPresent(() => readFileSync(this.tree.locate(path))));
    return stats.size > MAX_FILE_BYTES || imitates ? stats : undefined;
  }

  /** The file's hash, or `undefined` while it is being read. */
  hashOf(path: string, stats: Stats): string | undefined {
    const known = this.known.get(path);
    if (known && known.stamp === stampOf(stats)) {
      if (known.hash && this.blobs.has(known.hash)) return known.hash;
      // Reported once, so that the next look tries again.
      this.known.delete(path);
      if (known.error) throw known.error;
    }
    if (!this.reading.has(path)) {
      this.reading.add(path);
      void this.jobs.run(() => this.read(path));
    }
    return undefined;
  }

  wrote(path: string, hash: string): void {
    this.known.set(path, { stamp: stampOf(this.tree.stat(path)), hash });
  }

  idle(): Promise<void> {
    return this.jobs.run(() => {});
  }

  close(): void {
    this.closing.abort();
  }

  private async read(path: string): Promise<void> {
    let stamp: string | undefined;
    try {
      const stats = this.closing.signal.aborted ? undefined : this.tree.stat(path);
      stamp = stampOf(stats);
      const isUnchanged = () => stampOf(this.tree.stat(path)) === stamp;
      if (stats && Date.now() - stats.ctimeMs < STILL_MS) await pause(STILL_MS);
      if (!stats?.isFile() || !isUnchanged()) return;
      const hash = await hashOfFile(this.tree.locate(path), stats.size, this.closing.signal);
      if (!this.blobs.has(hash)) await this.blobs.take(hash, this.tree.locate(path), isUnchanged);
      if (isUnchanged()) this.known.set(path, { stamp, hash });
    } catch (error) {
      if (codeOf(error) !== 'raced') this.known.set(path, { stamp, error: diskError('read', path, error) });
    } finally {
      this.reading.delete(path);
      if (!this.closing.signal.aborted) this.onRead(path);
    }
  }
}

export const stillReading = (path: string) =>
  new CrewfoldError('unavailable', 'still-reading', `${path} is being read.`);
