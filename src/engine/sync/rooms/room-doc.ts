import * as Y from 'yjs';
import { bytesOf, textOf } from '../../files/content.ts';
import { textEdits } from '../../merge/edits.ts';

export interface StoredDoc {
  readonly state: Uint8Array;
  /** The Yjs client ids under which the hub wrote what came from the file. */
  readonly writers: readonly number[];
}

/** An update to pass on, and whose it is unless it is the hub's. */
export interface News {
  readonly update: Uint8Array;
  readonly from?: unknown;
}

export const textIn = (doc: Y.Doc): string => doc.getText('text').toString();

/** Documents seeded apart double their text when merged, so each seed carries a mark of its own. */
export const seedOf = (doc: Y.Doc): unknown => doc.getMap('crewfold').get('seed');

/** Deleted text is kept, since it is the base for a client that was away. */
export function docFrom(updates: readonly Uint8Array[]): Y.Doc {
  const doc = new Y.Doc({ gc: false });
  doc.getText('text');
  for (const update of updates) Y.applyUpdate(doc, update);
  return doc;
}

/** A room's Y.Doc. It always holds plain text that a file can hold, and can always be loaded again. */
export class RoomDoc {
  private current: Y.Doc;
  private news: News[] = [];

  constructor(public stored: StoredDoc) {
    this.current = docFrom([stored.state]);
  }

  static seed(text: string): RoomDoc {
    const doc = new Y.Doc();
    doc.getMap('crewfold').set('seed', crypto.randomUUID());
    doc.getText('text').insert(0, text);
    return new RoomDoc({ state: Y.encodeStateAsUpdate(doc), writers: [doc.clientID] });
  }

  /** For reading only. */
  get doc(): Y.Doc {
    return this.current;
  }

  get text(): string {
    return textIn(this.current);
  }

  /** The updates since the last call. */
  takeNews(): News[] {
    return this.news.splice(0);
  }

  /** Makes the text `after`, as the hub. */
  edit(after: string): void {
    const { current, text: before } = this;
    if (before === after) return;
    const text = current.getText('text');
    const news = this.transact(() => {
      for (const { at, remove, insert } of textEdits(before, after).toReversed()) {
        text.delete(at, remove);
        text.insert(at, insert);
      }
    });
    const writers = [...new Set([...this.stored.writers, current.clientID])];
    this.stored = { state: Y.encodeStateAsUpdate(current), writers };
    this.news.push(...news);
  }

  /** Applies the updates up to the first bad one, which leaves no trace. Returns whether all were good. */
  apply(updates: readonly Uint8Array[], from: unknown): boolean {
    if (this.applyAll(updates, from)) return true;
    this.current = docFrom([this.stored.state]);
    const half = updates.length >> 1;
    return half > 0 && this.apply(updates.slice(0, half), from) && this.apply(updates.slice(half), from);
  }

  private applyAll(updates: readonly Uint8Array[], from: unknown): boolean {
    const { current } = this;
    const seed = seedOf(current);
    try {
      const news = this.transact(() => {
        for (const update of updates) Y.applyUpdate(current, update);
      }, from);
      if (!isWhole(current)) return false;
      if (news.length === 0) return true;
      const state = Y.encodeStateAsUpdate(current);
      const [text, loaded] = [this.text, docFrom([state])];
      const isPlain = text.length === current.getText('text').length && textOf(bytesOf(text)) === text;
      if (!isPlain || !isWhole(loaded) || textIn(loaded) !== text || seedOf(loaded) !== seed) return false;
      this.stored = { ...this.stored, state };
      this.news.push(...news);
      return true;
    } catch {
      return false;
    }
  }

  private transact(work: () => void, from?: unknown): News[] {
    const news: News[] = [];
    const keep = (update: Uint8Array) => void news.push({ update, from });
    this.current.on('update', keep);
    this.current.transact(work);
    this.current.off('update', keep);
    return news;
  }
}

const isWhole = ({ store }: Y.Doc): boolean => !store.pendingStructs && !store.pendingDs;
