import { join } from 'node:path';
import { type ChangeQueue, USER } from './changes/change.ts';
import { Folder } from './changes/folder.ts';
import { withoutLargeFiles } from './changes/without-large-files.ts';
import type { Diagnostic } from './diagnostic.ts';
import { DiskStore } from './files/disk-store.ts';
import { excludeIgnoredNames } from './history/git/exclude.ts';
import type { History, HistoryOptions } from './history/history.ts';
import { setFields } from './set-fields.ts';
import { type Cache, noCache } from './state/cache.ts';
import { diskCache } from './state/disk-cache.ts';
import { LevelState } from './state/level-state.ts';
import { MemoryState } from './state/memory-state.ts';
import type { StateStore } from './state/state-store.ts';
import type { Collection } from './views/collection.ts';
import { Views } from './views/views.ts';
import type { Withhold } from './withholding/hold.ts';
import { Withholding } from './withholding/withholding.ts';

/** The bundler names this file after its content, so no build uses a cache that another made. */
const BUILD = import.meta.url;

const NOTHING_WITHHELD: Withhold = { check: async () => [], mask: async (note) => note };

export interface OpenOptions<C> {
  collections: C;
  /**
   * A folder outside this one, for state and caches. It makes restarts quick and changes safe across a
   * crash, and only one process can have it open. Without it, everything is kept in memory.
   */
  state?: string | { store: StateStore; cache: Cache; folder?: string };
  /** Whether saves are taken in as they happen. On by default; when off, `settle` scans for them. */
  watch?: boolean;
  /** Whether to commit every change to a git repository in the folder. Off by default. */
  history?:
    | boolean
    | Partial<Pick<HistoryOptions, 'device' | 'commits' | 'mirrors' | 'isRecord' | 'isOnePiece' | 'onError'>>;
  /** Writes nothing in the folder. */
  readOnly?: boolean;
  /**
   * Reads these files and folders alone, so that opening takes no longer for whatever else is there. Nothing is
   * written, watched or remembered, and there is no history.
   */
  only?: readonly string[] | undefined;
  /** Folders that stay when their last file is removed. */
  keptFolders?: readonly string[];
  /** Says which saves must stay on this device, out of sync and history. By default none. */
  withhold?: Withhold;
  /** For followers that must see the changes made while the folder was closed. */
  beforeScan?: (queue: Folder, shared: ChangeQueue) => void | Promise<void>;
  onProgress?: (filesRead: number, files: number) => void;
}

export interface OpenFolder<C extends Record<string, Collection>> {
  /** Every write goes through here. */
  readonly queue: Folder;
  /** The folder without what is withheld, for all that takes content off this device. */
  readonly shared: ChangeQueue;
  readonly views: Views<C>;
  readonly history: History | undefined;
  /** Patches fields of one file, and returns its warnings. A key may be a dotted path; `undefined` removes it. */
  set(path: string, fields: Record<string, unknown>): Promise<Diagnostic[]>;
  /** Lets a withheld file be synced and committed as it is now. */
  allow(path: string): Promise<void>;
  /** Takes in every save made so far. */
  settle(): Promise<void>;
  /** Everything that is wrong with any file. */
  check(): Diagnostic[];
  close(): Promise<void>;
}

/** Opens a folder as a database. Resolves once the views show everything that is in it. */
export async function openFolder<C extends Record<string, Collection>>(
  root: string,
  given: OpenOptions<C>,
): Promise<OpenFolder<C>> {
  const { collections, only } = given;
  // State and followers would take the files that are not shown for deleted.
  const options: OpenOptions<C> = only ? { collections, readOnly: true, watch: false } : given;
  const { readOnly = false, watch = true, keptFolders, onProgress } = options;
  const outside = typeof options.state === 'string' ? options.state : options.state?.folder;
  const [blobs, replaced] = ['blobs', 'replaced'].map((name) => outside && join(outside, name));
  const store = new DiskStore(root, { keptFolders, sweeps: !readOnly, blobs, replaced, only });
  const { store: state, cache } = await openState(options.state);
  let history: History | undefined;
  const savesAreExact = () => Boolean(history?.gitIsWorking() || history?.pauseReason());
  const queue = await Folder.open({ store, state, readOnly, savesAreExact });
  const close = async () => {
    await queue.close();
    await history?.close();
    if (typeof options.state !== 'object') await state.close();
  };

  const lastCommitted = async (path: string) => {
    try {
      for await (const bytes of history?.earlierVersions(path) ?? []) return bytes;
    } catch {
      // A damaged history must not stop a save.
    }
    return undefined;
  };

  try {
    const { withhold = NOTHING_WITHHELD } = options;
    const shared = await Withholding.open({ queue, state, withhold, lastCommitted });
    if (options.history) {
      const { History } = await import('./history/history.ts');
      const chosen = options.history === true ? {} : options.history;
      const committed = withoutLargeFiles(shared);
      history = await History.open({
        root,
        queue: committed,
        state,
        cache,
        device: 'local',
        commits: !readOnly,
        ...chosen,
      });
      committed.addFollower(history);
      if ((chosen.commits ?? !readOnly) || chosen.mirrors === 'write') excludeIgnoredNames(root);
    }
    const earlierVersions = history?.earlierVersions.bind(history);
    const views = await Views.open({ collections, queue, state, cache, earlierVersions, build: BUILD });
    await options.beforeScan?.(queue, shared);
    await (watch ? queue.watch(onProgress) : queue.rescan(onProgress));
    if (!watch && !readOnly) await queue.settleLargeFiles();
    await history?.start();
    return {
      queue,
      shared,
      views,
      history,
      set: (path, fields) => setFields(queue, views, USER, path, fields),
      allow: (path) => shared.allow(path),
      settle: () => queue.settle().then(() => views.settle()),
      check: () => [...shared.diagnostics(), ...views.diagnostics()].sort(byPlace),
      async close() {
        if (watch) await queue.settle();
        // What cannot be read now is left out of the cache, and read at the next start.
        await views.settle().catch(() => {});
        await close();
        await views.saveCache();
      },
    };
  } catch (error) {
    await close();
    throw error;
  }
}

async function openState(state: OpenOptions<unknown>['state']): Promise<{ store: StateStore; cache: Cache }> {
  if (typeof state === 'object') return state;
  if (state === undefined) return { store: new MemoryState(), cache: noCache };
  return { store: await LevelState.open(join(state, 'db')), cache: diskCache(join(state, 'cache')) };
}

const byPlace = (a: Diagnostic, b: Diagnostic) =>
  a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1;
