import type { Blobs } from './blobs.ts';
import type { Content, ContentHash } from './content.ts';

export interface Entry {
  /** `other` is a socket, a pipe, a device or a name that cannot be opened. */
  readonly kind: 'file' | 'folder' | 'link' | 'other';
  readonly size: number;
  /** While it stays the same, so does the file. Empty if the file is too fresh for that promise. */
  readonly stamp: string;
}

export interface StoredFile extends Content {
  readonly stamp: string;
}

/**
 * Someone wrote to a file after it was replaced or removed, through a handle that they had opened before. A promise
 * that it returns resolves when the write is stored.
 */
export type LateWrite = (before: Uint8Array, after: Uint8Array) => unknown;

/** A late write that a killed process had not taken in. `path` and `before` are absent if they cannot be told. */
export interface Leftover {
  path: string | undefined;
  before: Uint8Array | undefined;
  after: Uint8Array;
  forget(): void;
}

/** A write that has its space and its permission, and is not yet visible. */
export interface StagedWrite {
  /** All or nothing. Resolves to `false`, and changes nothing, if the file no longer has `expected`. */
  apply(expected: ContentHash | undefined, onLateWrite: LateWrite): Promise<boolean>;
  /** Does nothing after `apply`. */
  discard(): void;
}

export interface WatchListener {
  /** Something may have changed at or below `path`. Hints can be repeated, and can be lost. */
  hint(path: string): void;
  skips(folder: string): boolean;
  failed(error: unknown): void;
}

export interface Watch {
  /** Resolves once the hints that the system already holds have been given. */
  caughtUp(): Promise<void>;
  /** Looks again at what `skips` says. */
  renew(): Promise<void>;
  close(): Promise<void>;
}

/** Quick creation, for a caller that holds a durable copy of every file. */
export interface BulkCreation {
  /** Returns the paths that it made. It replaces nothing, and leaves out what it has any trouble with. */
  create(files: ReadonlyMap<string, Content>): string[];
  /** Until this resolves, a loss of power may leave such a file missing, cut off or filled with zeros. */
  flush(paths: string[]): Promise<void>;
  /** When the system started. Until it starts again, what is not flushed is safe in its memory. */
  bootedAt(): number;
}

/** A tree of files. No method follows a link or leaves the tree. The root is `''`. */
export interface FileStore {
  /** Without them, large files are left out, and nothing travels in chunks. */
  readonly blobs?: Blobs | undefined;
  /** Files here have no executable bit, as on Windows. */
  readonly lacksModes?: boolean;
  readonly bulk?: BulkCreation;
  /** Resolves when no large file is being read. */
  idle?(): Promise<void>;
  /** `undefined` for the root means that the whole tree is gone or was replaced. */
  stat(path: string): Promise<Entry | undefined>;
  list(folder: string): Promise<Map<string, Entry>>;
  /**
   * `undefined` unless a plain file is there. Rejects if it cannot be read or is too large, and with the
   * code `still-reading` until a large file has been read, of which a watcher is then told.
   */
  read(path: string): Promise<StoredFile | undefined>;
  /** Prepares to write a file, or to remove it. Rejects if there is no room, or the file is read-only. */
  stage(path: string, content: Content | undefined): Promise<StagedWrite>;
  /** Makes every applied write survive a loss of power. */
  flush(): Promise<void>;
  watch(listener: WatchListener): Promise<Watch>;
  /** Given once. `paths` are the files that the folder is known to have. */
  leftovers?(paths: Iterable<string>): Iterable<Leftover>;
  /** Reports the last late writes. */
  close(): void;
}
