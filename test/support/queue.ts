import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Change } from '../../src/engine/changes/change.ts';
import { Folder, type FolderOptions } from '../../src/engine/changes/folder.ts';
import { textOf } from '../../src/engine/files/content.ts';
import { DiskStore } from '../../src/engine/files/disk-store.ts';
import { MemoryState } from '../../src/engine/state/memory-state.ts';
import { filesIn } from './tree.ts';

/** A real folder behind a queue, with every change that it has seen. Not scanned yet. */
export async function openQueue(root: string, options: Partial<FolderOptions> = {}) {
  const { store = new DiskStore(root), state = new MemoryState() } = options;
  const queue = await Folder.open({ ...options, store, state });
  onTestFinished(() => queue.close());
  const changes: Change[] = [];
  queue.addFollower({ follow: (change, batch) => batch.onStored(() => changes.push(change)) });
  return {
    queue,
    state,
    changes,
    at: (path: string) => join(root, path),
    /** What the queue believes the folder to hold. */
    async known() {
      const paths = [...queue.files.keys()];
      const contents = await queue.contents(paths);
      return Object.fromEntries(
        contents.map((content, index) => [paths[index], content && textOf(content.bytes)]),
      );
    },
    notes: () =>
      Object.entries(filesIn(root)).flatMap(([path, text]) => (path.startsWith('inbox/') ? [text] : [])),
  };
}
