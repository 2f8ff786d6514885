import { closeSync, readdirSync, rmSync, type Stats } from 'node:fs';
import { uptime } from 'node:os';
import { sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { CrewfoldError } from '../errors.ts';
import { type Content, contentOf } from './content.ts';
import { DiskBlobs } from './disk-blobs.ts';
import { createUnflushed, flushCreated } from './disk-creation.ts';
import { diskError } from './disk-errors.ts';
import { DiskTree, ifPresent, isStagedName, lstatIfPresent } from './disk-tree.ts';
import { DiskWrites } from './disk-writes.ts';
import type {
  BulkCreation,
  Entry,
  FileStore,
  Leftover,
  StagedWrite,
  StoredFile,
  Watch,
  WatchListener,
} from './file-store.ts';
import { KeptNames } from './kept-names.ts';
import { LargeFiles, stillReading } from './large-files.ts';
import { foldersAbove, nameOf, parentOf } from './paths.ts';
import { ReplacedFiles } from './replaced-files.ts';
import { blobRefIn, standInFor } from './stand-in.ts';

const ENTRIES_BETWEEN_BREAKS = 2000;
const ABANDONED_AFTER_MS = 60_000;

export interface DiskStoreOptions {
  /** Folders that stay when their last file is removed. */
  keptFolders?: readonly string[];
  /** Whether listing a folder removes the temporary files that a killed process left in it. */
  sweeps?: boolean;
  /** A folder outside this one, for blobs. */
  blobs?: string;
  /** A folder outside this one, for files that have been replaced and may still be written to. */
  replaced?: string;
  /** Listings lead to these files and folders, and to no others. */
  only?: readonly string[] | undefined;
}

/** The disk side of the file port. Small calls are synchronous, which is several times quicker. */
export class DiskStore implements FileStore {
  readonly blobs: DiskBlobs | undefined;
  readonly lacksModes: boolean = process.platform === 'win32';
  readonly bulk: BulkCreation = {
    create: (files) => createUnflushed(this.tree, files),
    flush: (paths) => explained('flush', this.tree.root, () => flushCreated(this.tree, paths)),
    bootedAt: () => Date.now() - uptime() * 1000,
  };
  private readonly large: LargeFiles | undefined;
  private readonly names: KeptNames | undefined;
  private readonly tree: DiskTree;
  private readonly writes: DiskWrites;
  private readonly openedAt = Date.now();
  /** With `only`: all that is listed in each folder on the way. */
  private readonly shown = new Map<string, Set<string>>();
  private listed = 0;

  constructor(
    root: string,
    private readonly options: DiskStoreOptions = {},
  ) {
    this.tree = new DiskTree(root);
    for (const path of options.only?.flatMap((path) => [...foldersAbove(path), path]) ?? [])
      this.shown.set(parentOf(path), (this.shown.get(parentOf(path)) ?? new Set()).add(nameOf(path)));
    this.blobs = options.blobs ? new DiskBlobs(options.blobs, this.tree.root) : undefined;
    this.large = this.blobs && new LargeFiles(this.tree, this.blobs);
    this.names = options.replaced ? new KeptNames(options.replaced) : undefined;
    this.writes = new DiskWrites(
      this.tree,
      options.keptFolders ?? [],
      this.large,
      new ReplacedFiles(this.names),
    );
  }

  stat(path: string): Promise<Entry | undefined> {
    return explained('read', path, () => {
      const stats = this.tree.stat(path);
      return stats && entryOf(stats);
    });
  }

  list(folder: string): Promise<Map<string, Entry>> {
    return explained('read', folder || this.tree.root, async () => {
      const entries = new Map<string, Entry>();
      const location = this.tree.locate(folder);
      const read = () => this.shown.get(folder) ?? readdirSync(location);
      const names = this.tree.stat(folder)?.isDirectory() ? ifPresent<Iterable<string>>(read) : [];
      for (const name of names ?? []) {
        if (++this.listed % ENTRIES_BETWEEN_BREAKS === 0) await setImmediate();
        const stats = lstatIfPresent(location + sep + name);
        if (stats && isStagedName(name)) this.sweep(location + sep + name, stats);
        else if (stats) entries.set(name, entryOf(stats));
        else if (name.includes('\ufffd')) entries.set(name, { kind: 'other', size: 0, stamp: '' });
      }
      return entries;
    });
  }

  read(path: string): Promise<StoredFile | undefined> {
    return explained('read', path, () => {
      const large = this.large?.statIfLarge(path);
      if (large) {
        const hash = this.large?.hashOf(path, large);
        if (!hash) throw stillReading(path);
        return storedFile(standInFor({ hash, size: large.size }), large);
      }
      const file = this.tree.open(path);
      if (!file) return undefined;
      closeSync(file.fd);
      if (blobRefIn(file.bytes))
        throw new CrewfoldError('failed', 'file-too-large', `${path} cannot be read here.`);
      return storedFile(file.bytes, file.stats);
    });
  }

  stage(path: string, content: Content | undefined): Promise<StagedWrite> {
    return explained('write', path, () => this.writes.stage(path, content));
  }

  flush(): Promise<void> {
    return explained('flush', this.tree.root, () => this.writes.flush());
  }

  async watch(listener: WatchListener): Promise<Watch> {
    const { watchDisk } = await import('./disk-watch.ts');
    if (this.large) this.large.onRead = listener.hint;
    return watchDisk(this.tree.root, listener);
  }

  leftovers(paths: Iterable<string>): Iterable<Leftover> {
    return this.names?.leftovers(paths) ?? [];
  }

  async idle(): Promise<void> {
    await this.large?.idle();
  }

  close(): void {
    this.large?.close();
    this.writes.close();
  }

  private sweep(location: string, { ctimeMs }: Stats): void {
    const abandoned = ctimeMs < this.openedAt - CLOCK_TICK_MS || ctimeMs < Date.now() - ABANDONED_AFTER_MS;
    if (this.options.sweeps && abandoned) rmSync(location, { force: true });
  }
}

async function explained<T>(action: string, path: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw diskError(action, path, error);
  }
}

const storedFile = (bytes: Uint8Array, stats: Stats): StoredFile => ({
  ...contentOf(bytes, Boolean(stats.mode & 0o100)),
  stamp: stampOf(stats),
});

function entryOf(stats: Stats): Entry {
  if (stats.isFile()) return { kind: 'file', size: stats.size, stamp: stampOf(stats) };
  return {
    kind: stats.isDirectory() ? 'folder' : stats.isSymbolicLink() ? 'link' : 'other',
    size: 0,
    stamp: '',
  };
}

const CLOCK_TICK_MS = 20;
const COARSE_CLOCK_TICK_MS = 2000;

/** A second write within one tick of the disk's clock would leave the same times. */
export function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  const tick = ctimeMs % 10 === 0 ? COARSE_CLOCK_TICK_MS : CLOCK_TICK_MS;
  return Math.abs(Date.now() - ctimeMs) < tick ? '' : [size, mtimeMs, ctimeMs, ino].join();
}
