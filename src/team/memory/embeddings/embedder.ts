import type { Connection } from '../../../brains/connection.ts';
import { Serial } from '../../../engine/changes/serial.ts';
import { codeOf } from '../../../engine/errors.ts';
import { findSecrets } from '../../secrets/detect.ts';
import { withPlaceholders } from '../../secrets/placeholder.ts';
import { embed, serverFailure } from './client.ts';
import { UNRELATED } from './floor.ts';
import { type Vector, vectorOf } from './vector.ts';
import type { Slot, VectorCache } from './vector-cache.ts';

export const BATCH = 64;
const MOST_CHARACTERS = 2000;
const FEWEST_CHARACTERS = 200;

export interface EmbedderOptions {
  /** Throws if the key is missing. */
  connection(): Connection;
  /** The values in the vault. */
  secrets(): Iterable<string>;
  onNewDimensions(before: number, now: number): void;
  signal: AbortSignal;
}

const startOf = (text: string, length = MOST_CHARACTERS) => text.slice(0, length).toWellFormed();

/** Fills the cache from the server. No secret is sent. */
export class Embedder {
  private readonly batches = new Serial();
  private rebuilds = 0;

  constructor(
    private readonly cache: VectorCache,
    private readonly options: EmbedderOptions,
  ) {}

  async withoutSecrets(text: string): Promise<string> {
    const found = await findSecrets(text, this.options.secrets());
    return withPlaceholders(
      text,
      found,
      found.map(({ kind }) => kind),
    );
  }

  /** For a text from `withoutSecrets`. */
  async question(safe: string): Promise<Vector> {
    return (await this.ask([startOf(safe)]))[0] as Vector;
  }

  /** Throws if the server refuses everything. */
  async check(): Promise<void> {
    await this.ask(UNRELATED.slice(0, 1));
  }

  /** Until nothing waits. A caller's `signal` ends it between batches. */
  async catchUp(signal?: AbortSignal, onProgress?: (left: number) => void): Promise<void> {
    for (const { rebuilds } = this; !signal?.aborted; ) {
      await this.cache.refresh();
      const { pending, isBehind } = this.cache;
      if (pending.size === 0 && !isBehind) return;
      onProgress?.(pending.size);
      await this.batches.run(() => this.embedBatch());
      if (this.rebuilds > rebuilds + 1)
        throw serverFailure('keeps changing the dimensions of its vectors. Check that it serves one model.');
    }
  }

  private async embedBatch(): Promise<void> {
    const batch = new Map<Slot, string>();
    const secret: [Slot, null][] = [];
    for (const slot of this.cache.pending) {
      const text = this.cache.textIn(slot);
      if (text === undefined) continue;
      if ((await findSecrets(text, this.options.secrets())).length > 0) secret.push([slot, null]);
      else if (batch.set(slot, startOf(text)).size === BATCH) break;
    }
    await this.cache.put(secret);
    const vectors = batch.size > 0 ? await this.askInParts([...batch.values()]) : [];
    const fits = (vector?: Vector | null) => !vector || vector.dimensions === this.cache.dimensions;
    await this.cache.put(
      [...batch.keys()].map((slot, at) => [slot, fits(vectors[at]) ? vectors[at] : undefined]),
    );
  }

  /** Servers limit batches and texts, each in its own way. One text that is refused must not hold up the rest. */
  private async askInParts(texts: string[]): Promise<(Vector | null)[]> {
    try {
      return await this.ask(texts);
    } catch (error) {
      if (codeOf(error) !== 'embeddings-refused') throw error;
    }
    await this.check();
    const [first = '', half] = [texts[0], Math.floor(texts.length / 2)];
    if (half > 0)
      return [
        ...(await this.askInParts(texts.slice(0, half))),
        ...(await this.askInParts(texts.slice(half))),
      ];
    return first.length > FEWEST_CHARACTERS ? this.askInParts([startOf(first, first.length / 2)]) : [null];
  }

  private async ask(texts: string[]): Promise<Vector[]> {
    const { connection, signal, onNewDimensions } = this.options;
    const vectors = (await embed(connection(), texts, signal)).map(vectorOf);
    const [before, { dimensions }] = [this.cache.dimensions, vectors[0] as Vector];
    await this.cache.expect(dimensions);
    if (before === undefined || before === dimensions) return vectors;
    this.rebuilds++;
    onNewDimensions(before, dimensions);
    return vectors;
  }
}
