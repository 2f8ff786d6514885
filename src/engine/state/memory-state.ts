import type { StateStore, StateWrites } from './state-store.ts';

/** State that ends with the process, for a folder that is opened without a state folder. */
export class MemoryState implements StateStore {
  private readonly values = new Map<string, unknown>();

  async get<T>(key: string): Promise<T | undefined> {
    return structuredClone(this.values.get(key)) as T | undefined;
  }

  getMany<T>(keys: string[]): Promise<(T | undefined)[]> {
    return Promise.all(keys.map((key) => this.get<T>(key)));
  }

  async entries<T>(prefix: string): Promise<[string, T][]> {
    return [...this.values.keys()]
      .filter((key) => key.startsWith(prefix))
      .sort()
      .map((key) => [key.slice(prefix.length), structuredClone(this.values.get(key)) as T]);
  }

  async write(writes: StateWrites): Promise<void> {
    for (const [key, value] of writes) {
      if (value === undefined) this.values.delete(key);
      else this.values.set(key, structuredClone(value));
    }
  }

  async close(): Promise<void> {}
}
