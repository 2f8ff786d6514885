import * as Y from 'yjs';
import { bytesOf, type Content, contentOf, hashOf, textOf } from '../files/content.ts';
import { textEdits } from '../merge/edits.ts';

/** The Y.Doc of one text file: one Y.Text with its exact text. */
export class FileDoc {
  private readonly doc = new Y.Doc();
  private readonly text = this.doc.getText('text');

  /** Every device that seeds this file from this content gets the same document. */
  static seed(id: string, content: Content): FileDoc | undefined {
    const text = textOf(content.bytes);
    if (text === undefined) return undefined;
    const seeded = new FileDoc();
    const fresh = seeded.doc.clientID;
    seeded.doc.clientID = Number.parseInt(hashOf(bytesOf(id + content.hash)).slice(0, 8), 16);
    seeded.text.insert(0, text);
    seeded.doc.clientID = fresh;
    return seeded;
  }

  get length(): number {
    return this.text.length;
  }

  /** Makes the text `after`, and returns the update that does so. */
  edit(after: string): Uint8Array {
    const vector = this.vector();
    let at = 0;
    const delta = textEdits(this.text.toString(), after).flatMap((edit) => {
      const steps = [{ retain: edit.at - at }, { delete: edit.remove }, { insert: edit.insert }];
      at = edit.at + edit.remove;
      return steps.filter((step) => step.retain || step.delete || step.insert);
    });
    // The event holds this edit alone; a diff against the vector would repeat every earlier deletion.
    let update: Uint8Array | undefined;
    const keep = (made: Uint8Array) => {
      update = made;
    };
    this.doc.on('update', keep);
    this.text.applyDelta(delta);
    this.doc.off('update', keep);
    return update ?? this.since(vector);
  }

  /** The content after `update`, if it has the promised hash. Otherwise the document must be thrown away. */
  apply(update: Uint8Array, hash: string): Content | undefined {
    try {
      this.load(update);
    } catch {
      return undefined;
    }
    const { pendingStructs, pendingDs } = this.doc.store;
    const content = contentOf(this.text.toString());
    return content.hash === hash && !pendingStructs && !pendingDs ? content : undefined;
  }

  load(state: Uint8Array): this {
    Y.applyUpdate(this.doc, state);
    return this;
  }

  vector(): Uint8Array {
    return Y.encodeStateVector(this.doc);
  }

  /** What a document with this state vector lacks; without one, everything. */
  since(vector?: Uint8Array): Uint8Array {
    return Y.encodeStateAsUpdate(this.doc, vector);
  }
}
