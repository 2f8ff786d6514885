import { constants } from 'node:fs';
import { mkdir, open, readlink } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { codeOf } from '../../engine/errors.ts';
import { isIn, isInAny, realPath } from '../paths.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'is not a folder, or lies below a file',
  EISDIR: 'is a folder',
  EACCES: 'may not be opened or changed',
  EPERM: 'may not be opened or changed',
  ELOOP: 'is a link that cannot be followed',
  ENXIO: 'is not an ordinary file',
  ENAMETOOLONG: 'has too long a name',
  ENOSPC: 'cannot be written, since the disk is full',
  EROFS: 'is on a read-only disk',
};

/** The folders that the file tools are held to. */
export class Bounds {
  readonly folder: string;

  /** With links resolved, the working folder first. */
  constructor(readonly roots: string[]) {
    this.folder = roots[0] ?? '';
  }

  /** Where the model's path leads. Throws if that is outside. */
  locate(given: string): string {
    if (given.includes('\0')) throw new Error('a path cannot hold a NUL character.');
    const path = realPath(resolve(this.folder, given));
    if (/^~(\/|$)/.test(given) || !isInAny(path, this.roots)) throw this.outside(given);
    return path;
  }

  shown(path: string): string {
    return isIn(path, this.folder) ? relative(this.folder, path) || '.' : path;
  }

  /** Gives `use` a name for a located file that no swap of a folder above it can turn elsewhere. */
  async atFile<T>(path: string, use: (held: string) => Promise<T>, { makeFolders = false } = {}): Promise<T> {
    if (this.roots.includes(path)) throw new Error(`${this.shown(path)} ${CAUSES.EISDIR}.`);
    const name = relative(dirname(path), path);
    return this.explained(path, async () => {
      if (makeFolders) await this.make(dirname(path));
      return this.holding(dirname(path), (held) => use(held + sep + name));
    });
  }

  inFolder<T>(path: string, use: (held: string) => Promise<T>): Promise<T> {
    return this.explained(path, () => this.holding(path, use));
  }

  /** Node has no `openat`, but Linux names an open folder in /proc. Elsewhere the path is only checked again. */
  private async holding<T>(folder: string, use: (held: string) => Promise<T>): Promise<T> {
    if (process.platform !== 'linux') return use(this.locate(folder));
    const handle = await open(folder, constants.O_RDONLY | constants.O_DIRECTORY);
    try {
      const held = `/proc/self/fd/${handle.fd}`;
      if ((await readlink(held)) !== folder) throw new Error(`${this.shown(folder)} has just been moved.`);
      return await use(held);
    } finally {
      await handle.close();
    }
  }

  private async make(folder: string): Promise<void> {
    if (this.roots.includes(folder)) return;
    await this.make(dirname(folder));
    await this.holding(dirname(folder), (held) =>
      mkdir(join(held, relative(dirname(folder), folder))).catch((error) => {
        if (codeOf(error) !== 'EEXIST') throw error;
      }),
    );
  }

  private async explained<T>(path: string, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      const code = codeOf(error);
      throw code ? new Error(`${this.shown(path)} ${CAUSES[code] ?? `cannot be used (${code})`}.`) : error;
    }
  }

  private outside(given: string): Error {
    return new Error(`${given} is outside what this task may touch, which is ${this.roots.join(' and ')}.`);
  }
}
