import { linkSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CrewfoldError, codeOf } from '../../errors.ts';
import { readText, remove, type Scratch, statOf } from './durable.ts';

const MAX_MARK_BYTES = 1024;

/**
 * Git's lock protocol: whoever creates `<file>.lock` may replace `<file>`.
 *
 * Git keeps the new content in the lock itself. Our locks hold their owner's mark instead, from their first
 * instant as they are hard links to it, so one that a killed process left can be told from anyone else's.
 */
export class Locks {
  private readonly held = new Set<string>();
  private readonly mark: string;
  private readonly markPath: string;
  private marked = false;

  constructor(
    private readonly scratch: Scratch,
    private readonly device: string,
  ) {
    this.mark = `crewfold ${process.pid} ${encodeURIComponent(device)}\n`;
    this.markPath = join(scratch.folder, 'owner');
  }

  holds(file: string): boolean {
    return this.held.has(file);
  }

  /** Whether the lock was taken within the time. */
  async take(file: string, waitMs: number): Promise<boolean> {
    if (!this.marked || !statOf(this.markPath)) await this.scratch.replace(this.markPath, this.mark);
    this.marked = true;
    const deadline = performance.now() + waitMs;
    while (!this.create(`${file}.lock`)) {
      if (this.recover(file)) continue;
      if (performance.now() >= deadline) return false;
      await sleep(10);
    }
    this.held.add(file);
    return true;
  }

  release(file: string): void {
    if (this.held.delete(file)) remove(`${file}.lock`);
  }

  /** Removes the lock if an earlier run of Crewfold left it. */
  recover(file: string): boolean {
    const lock = `${file}.lock`;
    if (this.held.has(file) || (statOf(lock)?.size ?? Infinity) > MAX_MARK_BYTES) return false;
    const [, pid, device] = /^crewfold (\d+) (\S*)\n$/.exec(readText(lock) ?? '') ?? [];
    if (pid === undefined) return false;
    // One process owns a folder on a device, so there a live process with that id is a stranger that reuses it.
    if (device !== encodeURIComponent(this.device) && isAlive(Number(pid))) return false;
    remove(lock);
    return true;
  }

  private create(lock: string): boolean {
    try {
      linkSync(this.markPath, lock);
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
    }
    // The lock's folder is missing, or the file system has no hard links.
    try {
      mkdirSync(dirname(lock), { recursive: true });
      writeFileSync(lock, this.mark, { flag: 'wx' });
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      if (codeOf(error) === 'ENOSPC' && statOf(lock)?.size === 0) remove(lock);
      throw error;
    }
  }
}

export function lockedOut(file: string): CrewfoldError {
  return new CrewfoldError(
    'unavailable',
    'git-locked',
    `Another program holds ${file}.lock. Nothing is lost, and Crewfold will try again. If no git command is running, delete that file.`,
  );
}

function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
