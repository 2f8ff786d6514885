import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { CrewfoldError, codeOf } from '../errors.ts';
import { type Content, hashOf } from './content.ts';
import { flushFolders } from './disk-creation.ts';
import { diskError } from './disk-errors.ts';
import { type DiskTree, ifPresent, lstatIfPresent, type OpenFile, stagedNameIn } from './disk-tree.ts';
import { exchange, isStill } from './exchange.ts';
import type { LateWrite, StagedWrite } from './file-store.ts';
import type { LargeFiles } from './large-files.ts';
import { foldersAbove, parentOf } from './paths.ts';
import type { ReplacedFiles } from './replaced-files.ts';

const fsync = promisify(fs.fsync);
const WINDOWS = process.platform === 'win32';

/** Atomic, durable writes: a flushed temporary file, renamed into place. */
export class DiskWrites {
  private readonly unflushedFolders = new Set<string>();

  constructor(
    private readonly tree: DiskTree,
    private readonly keptFolders: readonly string[],
    private readonly large: LargeFiles | undefined,
    private readonly replaced: ReplacedFiles,
  ) {}

  async stage(path: string, content: Content | undefined): Promise<StagedWrite> {
    const { folder, old } = this.checkWritable(path);
    let temporary = content && stagedNameIn(this.tree.locate(folder));
    const discard = () => {
      const location = temporary;
      if (location) ifPresent(() => fs.unlinkSync(location));
      temporary = undefined;
    };
    try {
      if (temporary && content?.large) await this.copyLarge(temporary, content, old);
      else if (temporary && content) await writeFlushed(temporary, content, old);
    } catch (error) {
      discard();
      throw error;
    }
    return {
      discard,
      apply: async (expected, onLateWrite) => {
        try {
          const applied = this.swap(path, temporary, content, expected, onLateWrite);
          if (applied && content?.large) this.large?.wrote(path, content.hash);
          if (applied && expected !== undefined) temporary = undefined;
          return applied;
        } catch (error) {
          throw diskError('write', path, error);
        } finally {
          discard();
        }
      },
    };
  }

  async flush(): Promise<void> {
    const folders = [...this.unflushedFolders];
    this.unflushedFolders.clear();
    await flushFolders(this.tree, folders);
  }

  close(): void {
    this.replaced.close();
  }

  private async copyLarge(
    location: string,
    { hash, executable }: Content,
    old: fs.Stats | undefined,
  ): Promise<void> {
    if (!this.large?.blobs.has(hash))
      throw new CrewfoldError('failed', 'no-content', 'That content is not on this device.');
    await this.large.blobs.copyTo(hash, location);
    fs.chmodSync(location, modeFor(old ? old.mode & 0o777 : 0o666 & ~process.umask(), executable));
  }

  /** A large file is checked by its stamp, and is not followed once it is replaced. */
  private swapLarge(
    path: string,
    stats: fs.Stats,
    temporary: string | undefined,
    expected: string | undefined,
  ) {
    const target = this.tree.locate(path);
    if (!expected || this.large?.hashOf(path, stats) !== expected || !isStill(target, stats.ino))
      return false;
    if (temporary) fs.renameSync(temporary, target);
    else {
      fs.unlinkSync(target);
      this.prune(path);
    }
    this.unflushedFolders.add(parentOf(path));
    return true;
  }

  private checkWritable(path: string): { folder: string; old: fs.Stats | undefined } {
    const refuse = (code: string, cause: string) =>
      new CrewfoldError('failed', code, `Cannot write ${path}: ${cause}.`);
    if (!this.tree.stat('')) throw refuse('folder-gone', `${this.tree.root} is gone`);
    const { folder, obstacle } = this.tree.nearestFolder(path);
    const old = folder === parentOf(path) ? lstatIfPresent(this.tree.locate(path)) : undefined;
    if ((obstacle ?? old)?.isSymbolicLink()) throw refuse('link', 'links are not followed');
    if (path.split('/').some((name) => Buffer.byteLength(name) > 255)) {
      throw refuse('bad-path', 'a name can have at most 255 bytes');
    }
    // A rename would succeed whatever the file's mode, so the mode is honoured here.
    if (old?.isFile() && !(old.mode & 0o200)) throw refuse('read-only', 'it is read-only; make it writable');
    fs.accessSync(this.tree.locate(folder), fs.constants.W_OK);
    return { folder, old: old?.isFile() ? old : undefined };
  }

  /** Synchronous from the check to the rename. A save that still gets in between is reported as late. */
  private swap(
    path: string,
    temporary: string | undefined,
    content: Content | undefined,
    expected: string | undefined,
    late: LateWrite,
  ) {
    if (temporary && expected === undefined) return this.create(path, temporary);
    const stats = this.large?.statIfLarge(path);
    if (stats) return this.swapLarge(path, stats, temporary, expected);
    const old = this.tree.open(path);
    if (!old) return expected === undefined;
    let held = true;
    try {
      const target = this.tree.locate(path);
      if (hashOf(old.bytes) !== expected || !isStill(target, old.stats.ino)) return false;
      if (WINDOWS) {
        // There an open file cannot be replaced, so nobody can write to a replaced one.
        held = false;
        fs.closeSync(old.fd);
      }
      const aside = temporary ?? stagedNameIn(dirname(target));
      if (!temporary) fs.renameSync(target, aside);
      else if (!exchange(temporary, target)) fs.renameSync(temporary, target);
      else if (content && wasSavedTo(old, aside) && exchange(temporary, target)) {
        // Back under its name, the save is safe from a crash too. Ours was visible for a moment.
        this.replaced.add(fs.openSync(aside, 'r'), Buffer.from(content.bytes), path, aside, late);
        return false;
      }
      // If what was moved out of the way is not the file that was checked, a save got in between.
      const moved = lstatIfPresent(aside);
      if (moved?.isFile() && moved.ino !== old.stats.ino)
        this.replaced.add(fs.openSync(aside, 'r'), old.bytes, path, aside, late);
      if (held) this.replaced.add(old.fd, old.bytes, path, aside, late);
      else fs.rmSync(aside, { force: true });
      held = false;
      if (!temporary) this.prune(path);
      this.unflushedFolders.add(parentOf(path));
      return true;
    } finally {
      if (held) fs.closeSync(old.fd);
    }
  }

  private create(path: string, temporary: string): boolean {
    const { folder, obstacle } = this.checkedWay(path);
    const target = this.tree.locate(path);
    if (obstacle || folder !== parentOf(path)) {
      fs.mkdirSync(this.tree.locate(parentOf(path)), { recursive: true });
      for (const above of ['', ...foldersAbove(path)]) this.unflushedFolders.add(above);
    }
    const found = lstatIfPresent(target);
    if (found?.isDirectory()) fs.rmdirSync(target);
    else if (found) return false;
    this.unflushedFolders.add(parentOf(path));
    try {
      // Unlike a rename, a link never replaces a file that has just appeared.
      fs.linkSync(temporary, target);
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      fs.renameSync(temporary, target); // FAT and some network disks have no hard links.
    }
    return true;
  }

  private checkedWay(path: string): ReturnType<DiskTree['nearestFolder']> {
    const way = this.tree.nearestFolder(path);
    if (!way.obstacle?.isSymbolicLink()) return way;
    throw new CrewfoldError('failed', 'link', `Cannot write ${path}: links are not followed.`);
  }

  /** Like git, removes the folders that a removal leaves empty. */
  private prune(path: string): void {
    for (const folder of foldersAbove(path).reverse()) {
      if (this.keptFolders.includes(folder)) return;
      try {
        fs.rmdirSync(this.tree.locate(folder));
      } catch {
        return;
      }
      this.unflushedFolders.add(parentOf(folder));
    }
  }
}

function wasSavedTo({ stats }: OpenFile, aside: string): boolean {
  const now = lstatIfPresent(aside);
  return now?.ino !== stats.ino || now.size !== stats.size || now.mtimeMs !== stats.mtimeMs;
}

async function writeFlushed(location: string, content: Content, old: fs.Stats | undefined): Promise<void> {
  const fd = fs.openSync(location, 'wx', old ? 0o600 : content.executable ? 0o777 : 0o666);
  try {
    if (old) {
      fs.fchmodSync(fd, modeFor(old.mode & 0o777, content.executable));
      if (process.getuid?.() === 0) fs.fchownSync(fd, old.uid, old.gid);
    }
    fs.writeFileSync(fd, content.bytes);
    await fsync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

function modeFor(mode: number, executable: boolean): number {
  if (executable === Boolean(mode & 0o100)) return mode;
  return executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}
