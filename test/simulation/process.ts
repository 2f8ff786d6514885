import type { FileStore } from '../../src/engine/files/file-store.ts';
import type { StateStore } from '../../src/engine/state/state-store.ts';
import type { Chance } from './chance.ts';
import { after } from './clock.ts';

/** One run of a hub. Its calls to the disk take time now and then, and once it is dead none of them returns. */
export class Process {
  alive = true;
  /** It dies when this reaches zero. A write burns one just before it lands, and one just after. */
  fuse = Infinity;

  constructor(
    private readonly chance: Chance,
    private readonly events: { wrote(): void; died(): void },
  ) {}

  kill(): void {
    if (!this.alive) return;
    this.alive = false;
    this.events.died();
  }

  files(disk: FileStore): FileStore {
    return {
      stat: (path) => this.call(() => disk.stat(path)),
      list: (folder) => this.call(() => disk.list(folder)),
      read: (path) => this.call(() => disk.read(path)),
      stage: async (path, content) => {
        const staged = await this.call(() => disk.stage(path, content));
        return { ...staged, apply: (...args) => this.write(() => staged.apply(...args)) };
      },
      flush: () => this.call(() => disk.flush()),
      watch: (listener) => disk.watch({ ...listener, hint: (path) => this.alive && listener.hint(path) }),
      close: () => disk.close(),
    };
  }

  state(state: StateStore): StateStore {
    return {
      get: (key) => this.call(() => state.get(key)),
      getMany: (keys) => this.call(() => state.getMany(keys)),
      entries: (prefix) => this.call(() => state.entries(prefix)),
      write: (writes) => this.write(() => state.write(writes)),
      close: () => state.close(),
    };
  }

  private async call<T>(work: () => Promise<T>): Promise<T> {
    if (this.chance.oneIn(12)) await after(1 + this.chance.below(4));
    return this.alive ? work() : never();
  }

  private write<T>(work: () => Promise<T>): Promise<T> {
    return this.call(async () => {
      await this.burn();
      const result = await work();
      this.events.wrote();
      await this.burn();
      return result;
    });
  }

  private async burn(): Promise<void> {
    if (--this.fuse <= 0) this.kill();
    if (!this.alive) await never();
  }
}

const never = () => new Promise<never>(() => {});
