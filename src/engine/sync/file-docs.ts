import type { Content } from '../files/content.ts';
import type { StateBatch, StateStore } from '../state/state-store.ts';
import { FileDoc } from './file-doc.ts';
import { type DocVersion, sameDoc } from './protocol.ts';

const OPEN_DOCS = 32;
const OPEN_CHARACTERS = 16_000_000;

/** File documents, kept as bytes and opened on demand. One that has no edits is not stored, but seeded. */
export class FileDocs {
  private readonly open = new Map<string, { version: DocVersion; doc: FileDoc }>();

  constructor(
    private readonly state: StateStore,
    private readonly prefix: string,
  ) {}

  /** The caller owns the document, so a change to it counts only after `keep`. `content` is its text, if known. */
  async take(id: string, version: DocVersion, content: Content | undefined): Promise<FileDoc | undefined> {
    const open = this.open.get(id);
    this.open.delete(id);
    if (open && sameDoc(open.version, version)) return open.doc;
    if (version.edits === 0) return content && FileDoc.seed(id, content);
    const stored = await this.stored(id);
    return stored && new FileDoc().load(stored);
  }

  stored(id: string): Promise<Uint8Array | undefined> {
    return this.state.get(this.prefix + id);
  }

  keep(id: string, version: DocVersion, doc: FileDoc, batch: StateBatch, bytes = doc.since()): void {
    batch.put(this.prefix + id, bytes);
    batch.onStored(() => {
      this.open.set(id, { version, doc });
      let characters = [...this.open.values()].reduce((sum, open) => sum + open.doc.length, 0);
      for (const [oldest, open] of this.open) {
        if (this.open.size <= OPEN_DOCS && characters <= OPEN_CHARACTERS) break;
        characters -= open.doc.length;
        this.open.delete(oldest);
      }
    });
  }

  drop(id: string, batch: StateBatch): void {
    this.open.delete(id);
    batch.delete(this.prefix + id);
  }
}
