import { once } from 'node:events';
import { join, relative, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type FSWatcher, watch } from 'chokidar';
import { lstatIfPresent } from './disk-tree.ts';
import type { Watch, WatchListener } from './file-store.ts';

/**
 * chokidar is shown folders only, and its raw events are the hints. When it sees files it holds back a
 * second write for 40 ms, and lists the whole folder again after each rename-style save.
 */
export async function watchDisk(root: string, listener: WatchListener): Promise<Watch> {
  const pathOf = (location: string) => relative(root, location).split(sep).join('/');

  async function start(): Promise<FSWatcher> {
    const folders = new Set<string>();
    let ready = false;
    const ignored = (location: string) => {
      const path = pathOf(location);
      if (path === '' || folders.has(path)) return false;
      try {
        return !lstatIfPresent(location)?.isDirectory() || listener.skips(path);
      } catch {
        return true;
      }
    };
    const watcher = watch(root, {
      ignored,
      followSymlinks: false,
      atomic: false,
      ignorePermissionErrors: true,
    })
      .on('raw', (_event, name, details) => {
        const { watchedPath } = details as { watchedPath?: string };
        listener.hint(watchedPath ? pathOf(join(watchedPath, name ?? '')) : '');
      })
      .on('addDir', (location) => {
        folders.add(pathOf(location));
        // Files may have arrived before the new folder was watched.
        if (ready) listener.hint(pathOf(location));
      })
      .on('unlinkDir', (location) => folders.delete(pathOf(location)))
      .on('error', listener.failed);
    await once(watcher, 'ready').catch(() => {});
    ready = true;
    return watcher;
  }

  let current = start();
  await current;
  return {
    // Twice, since only a whole turn of the event loop is sure to ask the system for events.
    caughtUp: () => setImmediate().then(() => setImmediate()),
    async renew() {
      current = current.then((watcher) => watcher.close()).then(start);
      await current;
    },
    close: async () => (await current).close(),
  };
}
