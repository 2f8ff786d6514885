import type { Diagnostic } from '../diagnostic.ts';
import type { Blobs } from '../files/blobs.ts';
import type { Content, Version } from '../files/content.ts';
import type { StateBatch } from '../state/state-store.ts';

export interface Author {
  /** `user`, or an agent's id. */
  readonly name: string;
  /** Where the change was made, if not on this device. */
  readonly device?: string;
  /** The turn that made it. */
  readonly turn?: string;
}

export const USER: Author = { name: 'user' };

/** Who makes a change, and why. */
export interface Cause {
  readonly author: Author;
  /** With a summary the change is a commit of its own, and this is its subject. */
  readonly summary?: string;
  /** The turn or commit that this change reverses. */
  readonly undoes?: string;
  /** What it takes out of a withheld file is kept elsewhere. */
  readonly keepsRemoved?: boolean;
}

export interface FileChange {
  readonly path: string;
  readonly before: Content | undefined;
  readonly after: Content | undefined;
  /** Set on the new path of a rename. The old path is in the same change, with no `after`. */
  readonly from?: string;
  /** The file is still on disk, but has become ignored or too large. It was not deleted. */
  readonly leftOut?: boolean;
}

/** A hand edit, a tool call, a remote update or an undo. It happens whole or not at all. */
export interface Change extends Cause {
  /** Each path at most once. */
  readonly files: readonly FileChange[];
}

const MANY = 50;

/** The new files of a change that brings many from another device, as a first sync does. Otherwise none. */
export function bulkIn({ author, files }: Change): Map<string, Content> {
  const fresh = new Map<string, Content>();
  for (const { path, before, after, from } of author.device === undefined ? [] : files)
    if (after && !after.large && !before && !from) fresh.set(path, after);
  return fresh.size >= MANY ? fresh : new Map();
}

/** Views, history and sync follow the folder, and see every change in the same order. */
export interface Follower {
  /**
   * Adds the follower's own records to the batch that stores the change. The batch can still fail, so
   * memory is changed only in `batch.onStored`. Runs inside the queue, and so cannot wait for it.
   */
  follow(change: Change, batch: StateBatch): void | Promise<void>;
}

/** A change as it is to be stored, with what else has to follow it in that batch. */
export interface Screened {
  readonly files: FileChange[];
  follow?(): Promise<void>;
}

/** Sees every change before it is stored, empty ones too, and may amend it. `saved` are the paths found on disk. */
export type Screen = (change: Change, batch: StateBatch, saved?: ReadonlySet<string>) => Promise<Screened>;

/** A change being put together. Nothing else changes the folder's state meanwhile. */
export interface Draft {
  /** The file as it is on disk now, or as this draft leaves it. A save not yet seen is taken in first. */
  read(path: string): Promise<Content | undefined>;
  /** Keeps the executable bit unless told otherwise. `from` names the path that the file was renamed from. */
  write(path: string, data: Uint8Array | string, options?: { executable?: boolean; from?: string }): void;
  remove(path: string): void;
  /** Whether any file lies below the path, as this draft leaves things. */
  isFolder(path: string): boolean;
  /** State that is stored together with the change, or not at all. */
  readonly batch: StateBatch;
}

/** The one way in. */
export interface ChangeQueue {
  /** Every file that is not left out, as last taken in. */
  readonly files: ReadonlyMap<string, Version>;
  readonly blobs?: Blobs | undefined;
  /** The content of each path as last taken in. Does not touch the folder or wait for the queue. */
  contents(paths: string[]): Promise<(Content | undefined)[]>;
  /** Whether the path is ignored, a link, unreadable or too large, so that its absence from `files` means nothing. */
  leavesOut(path: string): boolean;
  /** Files that are left out for a reason that the user should hear of, or that cannot be written. */
  diagnostics(): Diagnostic[];
  /** Whether this version, written over `shared`, would stay on this device. Safe inside the queue. */
  withholds?(path: string, content: Content, shared: Content | undefined): Promise<boolean>;
  addFollower(follower: Follower): void;
  /** Takes in every save so far: what the watcher has reported, or without a watcher what a scan finds. */
  settle(): Promise<void>;
  /**
   * Runs `work` in the queue, then applies its draft. If `work` throws, or the files cannot be written,
   * nothing changes. `work` must not wait for the queue.
   */
  change<T>(cause: Cause, work: (draft: Draft) => T | Promise<T>): Promise<T>;
  /** Runs `work` between two changes. `work` must not wait for the queue. */
  between<T>(work: () => T | Promise<T>): Promise<T>;
}
