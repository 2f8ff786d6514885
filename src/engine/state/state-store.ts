/** Plain data: what JSON holds, plus `Uint8Array` and `undefined`. */
export type StateWrites = ReadonlyMap<string, unknown>;

/** What one device knows about a folder, kept outside it. Keys are `<owner>/<name>`. */
export interface StateStore {
  get<T>(key: string): Promise<T | undefined>;
  getMany<T>(keys: string[]): Promise<(T | undefined)[]>;
  /** Every entry under a prefix in key order, with the prefix cut off the keys. */
  entries<T>(prefix: string): Promise<[string, T][]>;
  /** All or nothing, and on disk when it resolves. A value of `undefined` deletes its key. */
  write(writes: StateWrites): Promise<void>;
  close(): Promise<void>;
}

/** Writes that land together, and what to change in memory once they have. */
export class StateBatch {
  private readonly writes = new Map<string, unknown>();
  private readonly effects: (() => void)[] = [];

  put(key: string, value: unknown): void {
    this.writes.set(key, value);
  }

  delete(key: string): void {
    this.writes.set(key, undefined);
  }

  /** Runs once the batch is on disk, and never if it fails. Must not throw. */
  onStored(effect: () => void): void {
    this.effects.push(effect);
  }

  async store(state: StateStore): Promise<void> {
    if (this.writes.size > 0) await state.write(this.writes);
    for (const effect of this.effects) effect();
  }
}
