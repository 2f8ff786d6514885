import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { codeOf } from '../../errors.ts';

const fsync = promisify(fs.fsync);
const MAX_MOVE_ATTEMPTS = 5;
const TEMP_PREFIX = 'tmp-';
let tempName = randomBytes(6).readUIntBE(0, 6);

export function unlessMissing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

export const readText = (path: string): string | undefined =>
  unlessMissing(() => fs.readFileSync(path, 'utf8'));
export const namesIn = (folder: string): string[] => unlessMissing(() => fs.readdirSync(folder)) ?? [];
export const statOf = (path: string): fs.Stats | undefined =>
  unlessMissing(() => fs.statSync(path, { throwIfNoEntry: false }));
export const remove = (path: string): void => unlessMissing(() => fs.unlinkSync(path));

/** Like `Promise.all`, but nothing is still running when it rejects, so that clean-up is final. */
export async function allFinished(jobs: Iterable<unknown>): Promise<void> {
  for (const result of await Promise.allSettled(jobs)) {
    if (result.status === 'rejected') throw result.reason;
  }
}

/** Makes the names in a folder durable. Windows and some network file systems cannot, and need not. */
export async function flushFolder(folder: string): Promise<void> {
  let fd: number | undefined;
  try {
    fd = fs.openSync(folder, 'r');
    await fsync(fd);
  } catch (error) {
    if (!['EINVAL', 'EPERM', 'EISDIR', 'ENOTSUP', 'ENOENT'].includes(codeOf(error) ?? '')) throw error;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

/** Renames, making the target's folder if need be. Returns the folders to flush. */
export function moveInto(from: string, to: string): string[] {
  const folder = dirname(to);
  for (let attempt = 1; ; attempt++) {
    const made = fs.existsSync(folder) ? undefined : fs.mkdirSync(folder, { recursive: true });
    try {
      fs.renameSync(from, to);
      return made ? [folder, dirname(made)] : [folder];
    } catch (error) {
      // `git gc` removes empty folders, also one that was made an instant ago.
      if (codeOf(error) !== 'ENOENT' || attempt === MAX_MOVE_ATTEMPTS) throw error;
    }
  }
}

/** Crewfold's own corner of `.git`. Files are written and flushed here, then renamed into place. */
export class Scratch {
  readonly folder: string;

  constructor(gitDir: string) {
    this.folder = join(gitDir, 'crewfold');
  }

  newPath(): string {
    // Not recursive: a repository that was deleted must not come back as an empty shell.
    if (!fs.existsSync(this.folder)) fs.mkdirSync(this.folder);
    return join(this.folder, TEMP_PREFIX + (tempName++).toString(36));
  }

  /** The path of a new file whose content is on disk. */
  async stage(data: Uint8Array | string, mode = 0o666): Promise<string> {
    const path = this.newPath();
    const fd = fs.openSync(path, 'wx', mode);
    try {
      fs.writeFileSync(fd, data);
      await fsync(fd);
      return path;
    } catch (error) {
      remove(path);
      throw error;
    } finally {
      fs.closeSync(fd);
    }
  }

  /** Atomic, and durable when it resolves. */
  async replace(target: string, data: Uint8Array | string, mode?: number): Promise<void> {
    const staged = await this.stage(data, mode);
    try {
      await allFinished(moveInto(staged, target).map(flushFolder));
    } catch (error) {
      remove(staged);
      throw error;
    }
  }

  /** Removes what a killed process left half written. */
  sweep(): void {
    for (const name of namesIn(this.folder)) {
      if (name.startsWith(TEMP_PREFIX)) remove(join(this.folder, name));
    }
  }

  /** For isomorphic-git, which by itself writes in place and never flushes. */
  get fileSystem() {
    const writeFile = (path: string, data: Uint8Array | string) => this.replace(path, data);
    return { promises: { ...fs.promises, writeFile } };
  }
}
