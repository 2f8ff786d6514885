import { closeSync, fstatSync, readSync, rmSync } from 'node:fs';
import { MAX_FILE_BYTES } from '../limits.ts';
import { hashOf } from './content.ts';
import type { LateWrite } from './file-store.ts';
import type { KeptNames } from './kept-names.ts';

/** A racing save ends within moments; a redirected command may write for minutes. */
const EAGER = { everyMs: 20, forMs: 1000 };
const PATIENT = { everyMs: 1000, forMs: 60 * 60 * 1000 };
const MAX_OPEN = 200;
const MAX_BYTES = 16 * 1024 * 1024;

interface Replaced {
  fd: number;
  bytes: Buffer;
  /** Size and modification time when it was last read. */
  stamp?: string;
  changedAt: number;
  path: string;
  /** Its name in device state, if it has one. */
  kept: string | undefined;
  /** Resolves when what was last reported has been stored. */
  stored: Promise<unknown> | undefined;
  onLateWrite: LateWrite;
}

export function readWhole(fd: number, size: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(Math.min(size, MAX_FILE_BYTES));
  return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, 0));
}

/**
 * A program that opened a file before it was replaced writes into the old one, which no longer has a name.
 * Nothing tells whether there is such a program, so the latest old files stay open and are looked at again.
 */
export class ReplacedFiles {
  private readonly open = new Set<Replaced>();
  private timer: NodeJS.Timeout | undefined;
  private eager = false;

  constructor(private readonly names: KeptNames | undefined) {}

  /** Takes over `fd`, which held `bytes` when it was replaced at `path`, and is now at `aside` if anywhere. */
  add(fd: number, bytes: Buffer, path: string, aside: string, onLateWrite: LateWrite): void {
    const kept = this.names?.keep(aside, path, { hash: hashOf(bytes), size: bytes.length });
    if (!this.names) rmSync(aside, { force: true });
    let held = [...this.open].reduce((sum, file) => sum + file.bytes.length, 0);
    for (const oldest of [...this.open]) {
      if (this.open.size < MAX_OPEN && held <= MAX_BYTES) break;
      held -= oldest.bytes.length;
      this.check(oldest, true);
    }
    this.open.add({ fd, bytes, changedAt: performance.now(), path, kept, stored: undefined, onLateWrite });
    if (!this.eager) this.schedule();
  }

  close(): void {
    clearTimeout(this.timer);
    this.eager = false;
    for (const file of [...this.open]) this.check(file, true);
  }

  private schedule(): void {
    clearTimeout(this.timer);
    this.eager = [...this.open].some((file) => quietFor(file) < EAGER.forMs);
    if (this.open.size === 0) return;
    const checkAll = () => {
      for (const file of [...this.open]) this.check(file, quietFor(file) > PATIENT.forMs);
      this.schedule();
    };
    this.timer = setTimeout(checkAll, (this.eager ? EAGER : PATIENT).everyMs).unref();
  }

  private check(file: Replaced, last: boolean): void {
    const { size, mtimeMs, nlink } = fstatSync(file.fd);
    const stamp = `${size},${mtimeMs}`;
    // With a name elsewhere (a backup's hard link, an editor's `file~`) a write to it is not ours to take.
    const now =
      nlink <= (file.kept ? 1 : 0) && size <= MAX_FILE_BYTES && (last || stamp !== file.stamp)
        ? readWhole(file.fd, size)
        : file.bytes;
    file.stamp = stamp;
    const maybeHalfWritten = !last && now.equals(file.bytes.subarray(0, now.length));
    if (!maybeHalfWritten && !now.equals(file.bytes)) {
      const taken = { hash: hashOf(now), size: now.length };
      file.stored = Promise.all([file.stored, file.onLateWrite(file.bytes, now)]).then(
        () => {
          file.kept &&= this.names?.keep(file.kept, file.path, taken);
        },
        // It keeps its name for good, so that the next start takes it in.
        () => {
          file.kept = undefined;
        },
      );
      Object.assign(file, { bytes: now, changedAt: performance.now() });
      // Someone does write to it, so it is the last to be let go.
      this.open.delete(file);
      this.open.add(file);
    }
    if (!last) return;
    closeSync(file.fd);
    const forget = () => file.kept && rmSync(file.kept, { force: true });
    if (file.stored) void file.stored.then(forget);
    else forget();
    this.open.delete(file);
  }
}

const quietFor = (file: Replaced) => performance.now() - file.changedAt;
