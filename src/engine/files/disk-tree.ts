import { randomUUID } from 'node:crypto';
import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import { CrewfoldError, codeOf } from '../errors.ts';
import { inMebibytes, MAX_FILE_BYTES } from '../limits.ts';
import { checkedPath, foldersAbove } from './paths.ts';
import { readWhole } from './replaced-files.ts';
import { windowsFault } from './spellings.ts';

export interface OpenFile {
  fd: number;
  stats: Stats;
  bytes: Buffer;
}

export const stagedNameIn = (folder: string) => join(folder, `.crewfold-${randomUUID()}.tmp`);
export const isStagedName = (name: string): boolean => /^\.crewfold-[0-9a-f-]{36}\.tmp$/.test(name);

const ABSENT = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG']);

/** Finds folder paths on the disk without ever passing through a link. */
export class DiskTree {
  readonly root: string;
  private readonly inode: number;

  constructor(root: string) {
    if (!ifPresent(() => statSync(root))?.isDirectory()) {
      throw new CrewfoldError('not-found', 'no-folder', `There is no folder ${root}.`);
    }
    this.root = realpathSync(root);
    this.inode = lstatSync(this.root).ino;
  }

  locate(path: string): string {
    const fault = process.platform === 'win32' && path !== '' && windowsFault(path);
    if (fault)
      throw new CrewfoldError('failed', 'bad-path', `${path} cannot be kept on this device: ${fault}.`);
    return path === '' ? this.root : join(this.root, checkedPath(path));
  }

  /** The deepest real folder on the way to `path`, and what stands in the way below it, if anything. */
  nearestFolder(path: string): { folder: string; obstacle?: Stats } {
    let folder = '';
    for (const above of foldersAbove(checkedPath(path))) {
      const stats = lstatIfPresent(join(this.root, above));
      if (!stats?.isDirectory()) return { folder, obstacle: stats };
      folder = above;
    }
    return { folder };
  }

  stat(path: string): Stats | undefined {
    const stats = lstatIfPresent(this.locate(path));
    if (path === '') return stats?.ino === this.inode ? stats : undefined;
    return stats && !this.nearestFolder(path).obstacle ? stats : undefined;
  }

  /** The caller closes `fd`. */
  open(path: string): OpenFile | undefined {
    if (!this.stat(path)?.isFile()) return undefined;
    const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const fd = ifPresent(() => openSync(this.locate(path), flags));
    if (fd === undefined) return undefined;
    try {
      const stats = fstatSync(fd);
      if (stats.size > MAX_FILE_BYTES) throw tooLarge(path, stats.size, MAX_FILE_BYTES);
      return { fd, stats, bytes: readWhole(fd, stats.size) };
    } catch (error) {
      closeSync(fd);
      throw error;
    }
  }
}

export function tooLarge(path: string, size: number, limit: number): CrewfoldError {
  const sizes = `${inMebibytes(size)}, over the limit of ${inMebibytes(limit)}`;
  return new CrewfoldError('failed', 'file-too-large', `${path} is ${sizes}.`);
}

export function ifPresent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (ABSENT.has(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

export function lstatIfPresent(location: string): Stats | undefined {
  return ifPresent(() => lstatSync(location, { throwIfNoEntry: false }));
}
