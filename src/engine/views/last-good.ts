import type { StateBatch, StateStore } from '../state/state-store.ts';
import type { Collection, Item } from './collection.ts';
import { readItem } from './read-item.ts';

const PREFIX = 'views/good/';

/** A file that was broken through this many commits has no good value worth waiting for. */
const MAX_EARLIER_VERSIONS = 100;

/** A file's earlier contents, newest first. Runs inside the queue, and so cannot wait for it. */
export type EarlierVersions = (path: string) => AsyncIterable<Uint8Array>;

/** The last readable bytes of each file that is broken now. They are state, which a cache could lose. */
export class LastGood {
  private constructor(
    private readonly records: Map<string, Uint8Array>,
    private readonly earlierVersions: EarlierVersions | undefined,
  ) {}

  static async open(state: StateStore, earlierVersions: EarlierVersions | undefined): Promise<LastGood> {
    return new LastGood(new Map(await state.entries<Uint8Array>(PREFIX)), earlierVersions);
  }

  recordOf(path: string): Uint8Array | undefined {
    return this.records.get(path);
  }

  /** The first that can be read of `candidates`, the file's record and its history. */
  async find(
    collection: Collection,
    path: string,
    candidates: (Uint8Array | undefined)[],
  ): Promise<{ item: Item; bytes: Uint8Array } | undefined> {
    for await (const bytes of this.versions(path, candidates)) {
      const { item } = readItem(collection, path, bytes);
      if (item) return { item, bytes };
    }
    return undefined;
  }

  /** With no bytes, forgets the file. */
  keep(path: string, bytes: Uint8Array | undefined, batch: StateBatch): void {
    if (bytes === this.records.get(path)) return;
    if (bytes) batch.put(PREFIX + path, bytes);
    else batch.delete(PREFIX + path);
    batch.onStored(() => (bytes ? this.records.set(path, bytes) : this.records.delete(path)));
  }

  private async *versions(path: string, candidates: (Uint8Array | undefined)[]): AsyncGenerator<Uint8Array> {
    for (const bytes of [...candidates, this.records.get(path)]) if (bytes) yield bytes;
    let seen = 0;
    try {
      for await (const bytes of this.earlierVersions?.(path) ?? []) {
        yield bytes;
        if (++seen >= MAX_EARLIER_VERSIONS) return;
      }
    } catch {
      // A damaged history must not stop a save. The file has its diagnostic either way.
    }
  }
}
