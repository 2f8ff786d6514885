import { closeSync, fstatSync, readSync } from 'node:fs';
import { MAX_FILE_BYTES } from '../limits.ts';
import type { LateWrite } from './file-store.ts';

const CHECK_EVERY_MS = 50;
const QUIET_CHECKS = 20;
const MAX_OPEN = 64;

interface Replaced {
  fd: number;
  bytes: Buffer;
  quietChecks: number;
  onLateWrite: LateWrite;
}

export function readWhole(fd: number, size = fstatSync(fd).size): Buffer {
  const bytes = Buffer.allocUnsafeSlow(Math.min(size, MAX_FILE_BYTES));
  return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, 0));
}

/**
 * A program that opened a file just before it was replaced writes into the old one, which no longer has a
 * name. So each old file stays open until it has been quiet for a second.
 */
export class ReplacedFiles {
  private readonly open = new Set<Replaced>();
  private timer: NodeJS.Timeout | undefined;

  /** Takes over `fd`, which held `bytes` when it was replaced. */
  add(fd: number, bytes: Buffer, onLateWrite: LateWrite): void {
    this.open.add({ fd, bytes, quietChecks: 0, onLateWrite });
    const [oldest] = this.open;
    if (oldest && this.open.size > MAX_OPEN) this.check(oldest, true);
    this.timer ??= setInterval(() => {
      for (const file of this.open) this.check(file, ++file.quietChecks >= QUIET_CHECKS);
    }, CHECK_EVERY_MS).unref();
  }

  close(): void {
    for (const file of this.open) this.check(file, true);
  }

  private check(file: Replaced, last: boolean): void {
    const { size, nlink } = fstatSync(file.fd);
    // With a name elsewhere (a backup's hard link, an editor's `file~`) a write to it is not ours to take.
    const now = nlink === 0 ? readWhole(file.fd, size) : file.bytes;
    const maybeHalfWritten = !last && now.equals(file.bytes.subarray(0, now.length));
    if (!maybeHalfWritten && !now.equals(file.bytes)) {
      file.onLateWrite(file.bytes, now);
      file.bytes = now;
      file.quietChecks = 0;
    }
    if (!last) return;
    closeSync(file.fd);
    this.open.delete(file);
    if (this.open.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }
}
