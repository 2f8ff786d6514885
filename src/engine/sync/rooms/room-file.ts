import * as Y from 'yjs';
import type { ChangeQueue, Draft } from '../../changes/change.ts';
import { type Content, contentOf, textOf } from '../../files/content.ts';
import type { StateBatch } from '../../state/state-store.ts';
import type { Client } from './client.ts';
import { CLOSINGS, type Closing } from './closings.ts';
import { type Joined, join } from './join.ts';
import { encodeMessage } from './messages.ts';
import { RoomDoc, type StoredDoc } from './room-doc.ts';
import type { RoomStore } from './room-store.ts';

/** How much history, beyond twice the file's size, a document may have before it is seeded anew. */
const HISTORY_BYTES = { unused: 1024 * 1024, inUse: 4 * 1024 * 1024 };

/**
 * Keeps a room's document and its file alike. Both change in one batch, and clients hear of it only once that
 * is stored, so no crash leaves a client with words that the hub would write a second time. Runs in the queue.
 */
export class RoomFile {
  /** Unset while a batch may still fail, so that a failure leads back to what is stored. */
  private held: RoomDoc | undefined;
  private stored: StoredDoc | undefined;
  private ownBatch: StateBatch | undefined;

  constructor(
    public path: string,
    private readonly clients: ReadonlySet<Client>,
    private readonly queue: ChangeQueue,
    private readonly store: RoomStore,
  ) {}

  /** Follows a change from outside. Returns whether the file is still text. */
  async follow(after: Content | undefined, batch: StateBatch, path = this.path): Promise<boolean> {
    const text = after && textOf(after.bytes);
    if (batch === this.ownBatch) return true;
    if (!after || text === undefined) return false;
    const doc = await this.borrow();
    if (!doc) return true;
    const before = path === this.path ? doc.stored : undefined;
    doc.edit(text);
    await this.keep(path, doc, before, batch);
    batch.onStored(() => this.limitHistory(doc, after));
    return true;
  }

  /** Adds what the clients have sent to the draft. With `readOnly` it goes to the inbox instead of the file. */
  async save(draft: Draft, readOnly: boolean): Promise<void> {
    const { path, file } = await this.read(draft);
    const kept = file ?? contentOf('');
    const text = file && textOf(file.bytes);
    const leftOut = !file && this.queue.leavesOut(path);
    const absence = leftOut ? CLOSINGS.leftOut : file ? CLOSINGS.notText : CLOSINGS.missing;
    const inUse = [...this.clients].some(({ stage }) => stage === 'joined');
    let known = await this.borrow();
    if (known && text !== undefined && !inUse && hasOutgrown(known, kept, 'unused')) known = undefined;
    const before = known?.stored;
    const doc = known ?? RoomDoc.seed(text ?? '');
    if (text !== undefined) doc.edit(text);

    const untyped = doc.text;
    const arrivals = [...this.clients].flatMap((client) =>
      client.updates.length > 0 ? [takeIn(client, path, doc)] : [],
    );
    const words = arrivals.flatMap((arrival) => arrival.words ?? []);
    const isWithheld =
      doc.text !== untyped && !leftOut && (await this.queue.withholds?.(path, contentOf(doc.text), file));
    if (doc.text !== untyped) {
      if (text === undefined || readOnly) words.push(doc.text);
      else draft.write(path, doc.text);
      if (text !== undefined && readOnly) doc.edit(text);
    }
    // The inbox is synced and committed, which an ignored file's words must never be.
    if (!leftOut) {
      for (const { notes = [] } of arrivals) for (const [at, { bytes }] of notes) draft.write(at, bytes);
      await this.store.keepWords(draft, path, kept, words);
    }

    this.ownBatch = draft.batch;
    if (isWithheld) {
      // The document is dropped unstored, and so no other client hears of the update.
      return draft.batch.onStored(() => {
        for (const { client } of arrivals) {
          client.forget();
          client.close(CLOSINGS.withheld);
        }
      });
    }
    if (known || text !== undefined) await this.keep(path, doc, before, draft.batch);
    const saved = (await draft.read(path)) ?? kept;
    draft.batch.onStored(() => {
      for (const { client, count, refusal, typed } of arrivals) {
        const closing = text === undefined ? absence : readOnly && typed ? CLOSINGS.readOnly : undefined;
        settle(client, count, closing, refusal);
      }
      for (const client of this.clients) {
        // It comes back with its whole document, so keystrokes that were on their way are kept too.
        if (text === undefined && client.stage === 'joined') client.close(CLOSINGS.resync);
        answer(client, doc);
      }
      if (text !== undefined) this.limitHistory(doc, saved);
    });
  }

  /** Reading takes in saves, and one of them may be this file's rename. */
  private async read(draft: Draft): Promise<{ path: string; file: Content | undefined }> {
    const { path } = this;
    const file = await draft.read(path);
    return path === this.path ? { path, file } : this.read(draft);
  }

  private async borrow(): Promise<RoomDoc | undefined> {
    const { held } = this;
    this.held = undefined;
    return held ?? (this.stored ? new RoomDoc(this.stored) : this.store.load(this.path));
  }

  private async keep(path: string, doc: RoomDoc, before: StoredDoc | undefined, batch: StateBatch) {
    if (doc.stored !== before) await this.store.put(path, doc.stored, batch);
    batch.onStored(() => {
      [this.held, this.stored] = [doc, doc.stored];
      for (const { update, from } of doc.takeNews()) {
        const message = encodeMessage('update', update);
        for (const client of this.clients)
          if (client !== from && client.stage === 'joined') client.send(message);
      }
    });
  }

  private limitHistory(doc: RoomDoc, file: Content): void {
    if (hasOutgrown(doc, file, 'inUse')) for (const client of this.clients) client.close(CLOSINGS.resync);
  }
}

function hasOutgrown({ stored }: RoomDoc, { bytes }: Content, use: keyof typeof HISTORY_BYTES): boolean {
  return stored.state.length > 2 * bytes.length + HISTORY_BYTES[use];
}

function takeIn(client: Client, path: string, doc: RoomDoc) {
  const { updates, stage } = client;
  const before = doc.text;
  const outcome: Joined =
    stage === 'joining'
      ? join(path, doc, updates, client)
      : { refusal: doc.apply(updates, client) ? undefined : CLOSINGS.resync };
  return { ...outcome, client, count: updates.length, typed: doc.text !== before };
}

/** After a refusal, what the client sent since builds on what was refused. */
function settle(client: Client, count: number, closing: Closing | undefined, refusal: Closing | undefined) {
  const wasJoining = client.stage === 'joining';
  client.forget(refusal || (closing && wasJoining) ? undefined : count);
  if (closing) client.close(wasJoining || closing === CLOSINGS.readOnly ? closing : CLOSINGS.resync);
  else if (refusal) client.close(refusal);
  else client.stage = 'joined';
}

function answer(client: Client, { doc }: RoomDoc): void {
  if (client.stage !== 'joined' || !client.vector) return;
  client.send(encodeMessage('state', Y.encodeStateAsUpdate(doc, client.vector)));
  client.vector = undefined;
}
