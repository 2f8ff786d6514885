import type { ChangeQueue } from '../../changes/change.ts';
import type { Diagnostic } from '../../diagnostic.ts';
import { type Content, textOf } from '../../files/content.ts';
import type { StateBatch } from '../../state/state-store.ts';
import type { FileDoc } from '../file-doc.ts';
import {
  type Batch,
  BYTES_PER_MESSAGE,
  CHUNK_BYTES,
  docVersion,
  FILES_PER_MESSAGE,
  type News,
  newFileId,
  placed,
  type Refusal,
  weightOf,
} from '../protocol.ts';
import type { Transfers } from '../transfers.ts';
import { randomSeq, type Tracked, type Tracking } from './tracking.ts';

const MAX_IN_FLIGHT = 2 * FILES_PER_MESSAGE;
const MAX_BYTES_IN_FLIGHT = 4 * BYTES_PER_MESSAGE;

/** A replica's edits on their way to the host, one batch for each file at a time. Lives for one connection. */
export class Outgoing {
  /** With the document as it will be if the host applies the batch's update unchanged. */
  private readonly inFlight = new Map<string, { weight: number; doc?: FileDoc }>();
  private readonly refused = new Map<string, string>();
  private seq = randomSeq();
  /** Several deletions are waiting to see whether more follow. */
  isWaiting = false;

  constructor(
    private readonly queue: ChangeQueue,
    private readonly tracking: Tracking,
    private readonly transfers: Transfers,
  ) {}

  get isBusy(): boolean {
    return this.inFlight.size > 0 || this.isWaiting;
  }

  diagnostics(): Diagnostic[] {
    return [...this.refused].map(([id, reason]) => ({
      path: this.tracking.get(id)?.path ?? this.tracking.get(id)?.base?.path ?? '.',
      line: 1,
      severity: 'error',
      code: 'not-sent',
      message: `The host could not take this change, which is kept here and sent again. ${reason}`,
    }));
  }

  /** The next batches. They may be sent once `batch` is stored. `isContested` says if the host has news of a file. */
  async next(batch: StateBatch, isContested: (id: string) => boolean): Promise<Batch[]> {
    const batches: Batch[] = [];
    let weight = [...this.inFlight.values()].reduce((sum, flight) => sum + flight.weight, 0);
    const ceiling = Math.min(weight + BYTES_PER_MESSAGE, MAX_BYTES_IN_FLIGHT);
    const room = Math.min(FILES_PER_MESSAGE, MAX_IN_FLIGHT - this.inFlight.size);
    for (const tracked of this.due()) {
      if (batches.length >= room || weight >= ceiling) break;
      const made = tracked.sent
        ? await this.again(tracked)
        : await this.make(tracked, batch, isContested(tracked.id));
      if (!made) continue;
      weight += weightOf(made.batch);
      for (const key of ['bytes', 'baseBytes'] as const)
        made.batch[key] &&= await this.transfers.wrap(made.batch[key]);
      batches.push(made.batch);
      batch.onStored(() => this.inFlight.set(tracked.id, { weight: weightOf(made.batch), doc: made.doc }));
    }
    return batches;
  }

  /** The batch's content becomes the base, whatever the host merged it into. */
  async acknowledge({ id, ack, exact, file }: News, batch: StateBatch): Promise<void> {
    const tracked = this.tracking.get(id);
    if (!tracked?.sent || tracked.sent.seq !== ack) return;
    const edited = exact ? this.inFlight.get(id)?.doc : undefined;
    batch.onStored(() => this.inFlight.delete(id));
    const base = tracked.sent.file;
    if (!base) return this.tracking.forget(id, batch);

    let doc = base.hash === tracked.base?.hash ? tracked.doc : undefined;
    if (file?.hash === base.hash && (file.edits === 0 || edited)) doc = docVersion(file);
    if (doc?.edits && edited) this.tracking.docs.keep(id, doc, edited, batch);
    else if (!doc?.edits) this.tracking.docs.drop(id, batch);
    const editedSince = this.queue.files.get(tracked.path ?? '')?.hash !== base.hash;
    const copy = editedSince ? await this.tracking.sentBytes(id) : undefined;
    this.tracking.set({ id, path: tracked.path, base, doc }, batch, { base: copy, sent: undefined });
  }

  refuse({ id, seq, reason }: Refusal, batch: StateBatch): void {
    const tracked = this.tracking.get(id);
    if (tracked?.sent?.seq !== seq) return;
    this.inFlight.delete(id);
    if (reason === undefined) return;
    // The host has not applied it, so the next batch may hold something else.
    this.refused.set(id, reason);
    this.tracking.set({ ...tracked, sent: undefined }, batch, { sent: undefined });
  }

  /** Returns whether there is anything to try again. */
  retry(): boolean {
    const any = this.refused.size > 0;
    this.refused.clear();
    return any;
  }

  /** Tracked files first, since a deletion or a rename may free the path of a new one. */
  private *due(): Generator<Tracked> {
    const { verdict } = this.tracking.deletions();
    this.isWaiting = verdict === 'wait';
    // All of it waits: a new file may be taking a deleted one's place.
    if (this.isWaiting) return;
    for (const id of this.tracking.changed) {
      const tracked = this.tracking.get(id);
      if (!tracked || this.inFlight.has(id) || this.refused.has(id)) continue;
      if (verdict === 'ask' && this.tracking.isDeleted(tracked)) continue;
      if (tracked.sent || !this.tracking.isLeftOut(tracked)) yield tracked;
    }
    for (const path of this.tracking.untracked) yield { id: newFileId(), path };
  }

  private async make(tracked: Tracked, batch: StateBatch, contested: boolean) {
    const { id, path, base } = tracked;
    const [content] = path === undefined ? [] : await this.queue.contents([path]);
    if (!content && !base) return void this.tracking.forget(id, batch);
    const sent = { seq: ++this.seq, file: path && content ? placed(path, content) : undefined };
    this.tracking.set({ ...tracked, sent }, batch, { sent: content?.bytes });
    const plain: Batch = { id, base, ...sent };
    if (contested || tracked.doubt) return this.whole(tracked, plain, content?.bytes);
    if (!content || content.hash === base?.hash) return { batch: plain };
    return (await this.asUpdate(tracked, plain, content)) ?? { batch: { ...plain, bytes: content.bytes } };
  }

  private async asUpdate(tracked: Tracked, batch: Batch, content: Content) {
    const text = tracked.doc && textOf(content.bytes);
    if (!tracked.doc || text === undefined) return undefined;
    const seed = tracked.doc.edits === 0 ? await this.tracking.baseContent(tracked) : undefined;
    const doc = await this.tracking.docs.take(tracked.id, tracked.doc, seed);
    const { id, seq, base, file } = batch;
    const textAlone = base?.path === file?.path && base?.executable === file?.executable;
    const head = textAlone ? { id, seq, hash: content.hash } : batch;
    return doc && { batch: { ...head, update: doc.edit(text), onto: tracked.doc }, doc };
  }

  private async again(tracked: Tracked) {
    const { id, base, sent } = tracked;
    return sent && this.whole(tracked, { id, base, ...sent }, await this.tracking.sentBytes(id));
  }

  private async whole(
    tracked: Tracked,
    batch: Batch,
    bytes: Uint8Array | undefined,
  ): Promise<{ batch: Batch; doc?: FileDoc }> {
    const edited = batch.file && batch.file.hash !== batch.base?.hash;
    const baseBytes = edited ? (await this.tracking.baseContent(tracked))?.bytes : undefined;
    const committed = batch.file && (await this.committedBefore(tracked));
    return { batch: { ...batch, bytes, baseBytes, whole: true, doubt: tracked.doubt, committed } };
  }

  /** Without it the file goes to the inbox at worst, so it is worth neither a transfer nor a failed connection. */
  private async committedBefore({ base, doubt }: Tracked): Promise<Uint8Array | undefined> {
    if (!base || !doubt) return undefined;
    const content = await this.tracking.lastCommitted?.(base.path).catch(() => undefined);
    return content && content.hash !== base.hash && content.bytes.length <= CHUNK_BYTES
      ? content.bytes
      : undefined;
  }
}
