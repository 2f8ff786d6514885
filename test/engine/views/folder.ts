import { type FileChange, type Follower, USER } from '../../../src/engine/changes/change.ts';
import { type Content, contentOf } from '../../../src/engine/files/content.ts';
import { type Cache, noCache } from '../../../src/engine/state/cache.ts';
import { MemoryState } from '../../../src/engine/state/memory-state.ts';
import { StateBatch } from '../../../src/engine/state/state-store.ts';
import { type Collections, Views, type ViewsOptions } from '../../../src/engine/views/views.ts';
import { collections } from '../../../src/team/collections.ts';

/** `undefined` deletes the file. */
export type Saves = Record<string, string | Uint8Array | undefined>;

/** A folder in memory, with as much of a queue as the views use. */
export class Folder {
  readonly files = new Map<string, Content>();
  readonly state = new MemoryState();
  readonly cached = new Map<string, Uint8Array>();
  readonly reads: string[] = [];
  cacheWrites = 0;
  private readonly followers: Follower[] = [];

  readonly cache: Cache = {
    read: async (name) => this.cached.get(name),
    write: async (name, bytes) => {
      this.cacheWrites++;
      this.cached.set(name, bytes);
    },
  };

  constructor(files: Saves = {}) {
    for (const [path, data] of Object.entries(files))
      if (data !== undefined) this.files.set(path, contentOf(data));
  }

  async contents(paths: string[]): Promise<(Content | undefined)[]> {
    this.reads.push(...paths);
    return paths.map((path) => this.files.get(path));
  }

  async between<T>(work: () => T | Promise<T>): Promise<T> {
    return work();
  }

  addFollower(follower: Follower): void {
    this.followers.push(follower);
  }

  open<C extends Collections>(collections: C, options: Partial<ViewsOptions<C>> = {}): Promise<Views<C>> {
    return Views.open({ collections, queue: this, state: this.state, cache: this.cache, ...options });
  }

  rebuild<C extends Collections>(collections: C): Promise<Views<C>> {
    return this.open(collections, { cache: noCache });
  }

  save(saves: Saves): Promise<void> {
    return this.change(
      Object.entries(saves).map(([path, data]) => ({
        path,
        before: this.files.get(path),
        after: data === undefined ? undefined : contentOf(data),
      })),
    );
  }

  rename(from: string, path: string): Promise<void> {
    const content = this.files.get(from);
    return this.change([
      { path: from, before: content, after: undefined },
      { path, from, before: this.files.get(path), after: content },
    ]);
  }

  private async change(files: FileChange[]): Promise<void> {
    const batch = new StateBatch();
    batch.onStored(() => {
      for (const { path, after } of files) {
        if (after) this.files.set(path, after);
        else this.files.delete(path);
      }
    });
    for (const follower of this.followers) await follower.follow({ author: USER, files }, batch);
    await batch.store(this.state);
  }
}

export async function teamOf(files: Saves = {}) {
  const folder = new Folder(files);
  return { folder, views: await folder.open(collections) };
}

export const markdown = (fields: string, body = 'Some text.\n') => `---\n${fields}\n---\n${body}`;
