import { createHash } from 'node:crypto';
import { setImmediate as breathe } from 'node:timers/promises';
import { Serial } from '../../../engine/changes/serial.ts';
import type { StateStore } from '../../../engine/state/state-store.ts';
import type { CollectionView } from '../../../engine/views/views.ts';
import type { Fact } from '../fact.ts';
import { FLOOR, UNRELATED, unrelatedLevel } from './floor.ts';
import type { Near } from './fuse.ts';
import { similarity, type Vector } from './vector.ts';

const VECTORS = 'embeddings/';
const FACTS_AT_ONCE = 1000;

/** One text, and the facts that have it. With a `vector` of `null` it is left out. */
export interface Slot {
  key: string;
  ids: string[];
  vector: Vector | null | undefined;
  /** Set if it is one of `UNRELATED`. */
  text?: string;
}

type Stored = (Omit<Vector, 'values'> & { values: Uint8Array }) | null;

const textOf = ({ title, about = [], tags = [], text }: Fact): string =>
  [title, text, [...about, ...tags].join(', ')].filter(Boolean).join('\n');

export async function dropVectors(state: StateStore): Promise<void> {
  await state.write(new Map((await state.entries(VECTORS)).map(([key]) => [VECTORS + key, undefined])));
}

/** The vectors of today's facts for one model, in memory and in device state. No others are kept. */
export class VectorCache {
  /** The texts that wait for a vector. */
  readonly pending = new Set<Slot>();
  private readonly slots = new Map<string, Slot>();
  private readonly slotOfFact = new Map<string, Slot>();
  private readonly changed = new Set<string>();
  private readonly refreshes = new Serial();
  private unrelated: Slot[] = [];
  private readonly unsubscribe: () => void;
  private isClosed = false;
  private known: number | undefined;

  constructor(
    private readonly facts: CollectionView<Fact>,
    private readonly state: StateStore,
    private readonly model: string,
  ) {
    this.unsubscribe = facts.subscribe((events) => {
      for (const { id } of events) this.changed.add(id);
    });
  }

  get dimensions(): number | undefined {
    return this.known;
  }

  /** A fact has changed since the last refresh. */
  get isBehind(): boolean {
    return this.changed.size > 0;
  }

  /** Takes in the facts that have changed, and at first all. */
  refresh(): Promise<void> {
    return this.refreshes.run(async () => {
      const left = this.unrelated.length === 0 ? await this.load() : [];
      let count = 0;
      for (const id of this.changed) {
        this.changed.delete(id);
        const [before, fact] = [this.slotOfFact.get(id), this.facts.get(id)];
        before?.ids.splice(before.ids.indexOf(id), 1);
        if (before) left.push(before);
        const text = fact && textOf(fact);
        const slot = text ? this.slotFor(text) : undefined;
        slot?.ids.push(id);
        if (slot) this.slotOfFact.set(id, slot);
        else this.slotOfFact.delete(id);
        if (++count % FACTS_AT_ONCE === 0) await breathe();
      }
      const unused = left.filter(({ ids, text }) => ids.length === 0 && !text);
      for (const { key } of unused) this.slots.delete(key);
      await this.put(unused.map((slot) => [slot, undefined]));
    });
  }

  /** Nothing, if its facts have changed since the last refresh. */
  textIn({ text, ids, key }: Slot): string | undefined {
    const fact = this.facts.get(ids[0] ?? '');
    return text ?? (fact && this.keyOf(textOf(fact)) === key ? textOf(fact) : undefined);
  }

  /** In memory at once, and on disk when it resolves. */
  async put(vectors: [Slot, Slot['vector']][]): Promise<void> {
    const writes = new Map<string, Stored | undefined>();
    for (const [slot, given] of vectors) {
      const isUsed = this.slots.get(slot.key) === slot;
      const vector = isUsed ? given : undefined;
      slot.vector = vector;
      this.pending[isUsed && vector === undefined ? 'add' : 'delete'](slot);
      writes.set(VECTORS + slot.key, vector && { ...vector, values: new Uint8Array(vector.values) });
    }
    if (writes.size > 0 && !this.isClosed) await this.state.write(writes);
  }

  /** Vectors of any other dimensions cannot be compared with new ones, and wait to be made again. */
  async expect(dimensions: number): Promise<void> {
    if (dimensions === this.known) return;
    this.known = dimensions;
    const others = [...this.unrelated, ...this.slots.values()].filter(
      ({ vector }) => vector && vector.dimensions !== dimensions,
    );
    await this.put(others.map((slot) => [slot, undefined]));
  }

  /** Closest first, and none below the floor. */
  nearest(query: Vector, limit: number, isWanted: (fact: Fact) => boolean): Near[] {
    if (query.dimensions !== this.known || this.unrelated.some((slot) => this.pending.has(slot))) return [];
    const level = unrelatedLevel(
      this.unrelated.map(({ vector }) => (vector ? similarity(query, vector) : 0)),
    );
    const close: { ids: string[]; closeness: number }[] = [];
    for (const { ids, vector } of this.slots.values()) {
      const closeness = vector ? (similarity(query, vector) - level) / (1 - level) : 0;
      if (closeness >= FLOOR) close.push({ ids, closeness });
    }
    const near: Near[] = [];
    for (const { ids, closeness } of close.sort((a, b) => b.closeness - a.closeness)) {
      for (const id of ids) {
        const fact = this.changed.has(id) ? undefined : this.facts.get(id);
        if (fact && isWanted(fact) && near.push({ fact, closeness }) >= limit) return near;
      }
    }
    return near;
  }

  /** Of facts. */
  counts(): { embedded: number; pending: number; skipped: number } {
    const counts = { embedded: 0, pending: 0, skipped: 0 };
    for (const { vector } of this.slotOfFact.values())
      counts[vector ? 'embedded' : vector === null ? 'skipped' : 'pending']++;
    return counts;
  }

  /** It writes nothing after this. */
  close(): void {
    this.isClosed = true;
    this.unsubscribe();
  }

  private async load(): Promise<Slot[]> {
    for (const [key, stored] of await this.state.entries<Stored>(VECTORS))
      this.slots.set(key, {
        key,
        ids: [],
        vector: stored && { ...stored, values: new Int8Array(stored.values) },
      });
    this.unrelated = UNRELATED.map((text) => Object.assign(this.slotFor(text), { text }));
    this.known = this.unrelated.find(({ vector }) => vector)?.vector?.dimensions;
    for (const { id } of this.facts.list()) this.changed.add(id);
    return [...this.slots.values()];
  }

  private slotFor(text: string): Slot {
    const key = this.keyOf(text);
    const slot = this.slots.get(key) ?? { key, ids: [], vector: undefined };
    this.slots.set(key, slot);
    if (slot.vector === undefined) this.pending.add(slot);
    return slot;
  }

  private keyOf(text: string): string {
    return createHash('sha1').update(`${this.model}\0${text}`).digest('base64url');
  }
}
