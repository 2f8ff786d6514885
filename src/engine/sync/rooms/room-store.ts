import { type Draft, USER } from '../../changes/change.ts';
import { combineWithoutBase } from '../../changes/combine.ts';
import { setAside } from '../../changes/set-aside.ts';
import { type Content, contentOf } from '../../files/content.ts';
import type { StateBatch, StateStore } from '../../state/state-store.ts';
import { RoomDoc, type StoredDoc } from './room-doc.ts';

const DOC = 'rooms/doc/';
const RECENT = 'rooms/recent';
const KEPT = 'rooms/kept';

const STORED_DOCS = 200;
const REMEMBERED_NOTES = 200;

/** The documents of the rooms that changed last. Every method runs inside the queue. */
export class RoomStore {
  private recent: string[] | undefined;

  constructor(private readonly state: StateStore) {}

  /** A damaged record counts as none: the file has the text. */
  async load(path: string): Promise<RoomDoc | undefined> {
    const stored = await this.state.get<StoredDoc>(DOC + path);
    try {
      return stored && Array.isArray(stored.writers) ? new RoomDoc(stored) : undefined;
    } catch {
      return undefined;
    }
  }

  async put(path: string, stored: StoredDoc, batch: StateBatch): Promise<void> {
    this.recent ??= (await this.state.get<string[]>(RECENT)) ?? [];
    this.recent = [path, ...this.recent.filter((other) => other !== path)];
    for (const oldest of this.recent.splice(STORED_DOCS)) batch.delete(DOC + oldest);
    batch.put(RECENT, this.recent);
    batch.put(DOC + path, stored);
  }

  /** Puts each text that has words of its own in the inbox: once, however often its client comes back. */
  async keepWords(draft: Draft, path: string, kept: Content, texts: string[]): Promise<void> {
    if (texts.length === 0) return;
    const known = new Set(await this.state.get<string[]>(KEPT));
    for (const text of texts) {
      const other = contentOf(text, kept.executable);
      const key = `${other.hash} ${path}`;
      if (text === '' || known.has(key)) continue;
      const merged = combineWithoutBase(path, kept, { content: other, author: USER });
      const notes =
        merged.content.hash === kept.hash
          ? merged.notes
          : setAside({ kind: 'two-versions', path, author: USER, kept, other });
      for (const [at, { bytes }] of notes) draft.write(at, bytes);
      if (notes.size > 0) known.add(key);
    }
    draft.batch.put(KEPT, [...known].slice(-REMEMBERED_NOTES));
  }
}
