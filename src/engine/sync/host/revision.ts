import type { FileChange } from '../../changes/change.ts';
import { CrewfoldError } from '../../errors.ts';
import { type Content, textOf } from '../../files/content.ts';
import { sizeOf } from '../../files/stand-in.ts';
import type { StateBatch } from '../../state/state-store.ts';
import type { FileDoc } from '../file-doc.ts';
import {
  CHUNK_BYTES,
  type DocVersion,
  docVersion,
  type News,
  newFileId,
  type Payload,
  placed,
  weightOf,
} from '../protocol.ts';
import { type Catalog, entryOf, pastAfter, type Row } from './catalog.ts';

/** A document is seeded anew once its history outweighs its text by this much, which bounds CRDT state. */
const HISTORY_ALLOWANCE_BYTES = 16 * 1024;

/** A replica's update, already applied to the file's document. */
export interface Applied {
  doc: FileDoc;
  update: Uint8Array;
}

/** The catalog's side of one change: new rows, their documents, and the news for the replicas. */
export class Revision {
  private readonly changed = new Map<string, { row: Row; payload: Payload }>();
  private readonly start: number;
  private rev: number;

  constructor(
    private readonly catalog: Catalog,
    private readonly batch: StateBatch,
  ) {
    this.start = catalog.rev;
    this.rev = catalog.rev;
  }

  async follow(files: readonly FileChange[]): Promise<void> {
    const sources = new Map(files.map((file) => [file.path, file]));
    const renamed = new Set(files.map((file) => file.from));
    for (const { path, before, after, from, leftOut } of files) {
      const row = this.catalog.at(path);
      const source = from === undefined ? undefined : this.catalog.at(from);
      if (source && row) this.remove(row.id);
      if (after && source) await this.put(source.id, path, sources.get(from ?? path)?.before, after);
      else if (after) await this.put(row?.id ?? newFileId(), path, before, after);
      // A file that is only left out keeps its row, so that no replica deletes its copy.
      else if (row && !leftOut && !renamed.has(path)) this.remove(row.id);
    }
  }

  /** `before` lets an unedited file be seeded; without it the file is sent whole. */
  async put(
    id: string,
    path: string,
    before: Content | undefined,
    after: Content,
    applied?: Applied,
  ): Promise<void> {
    const rev = ++this.rev;
    // Written twice in one change, its document matches neither row, and so is seeded anew.
    const isSecond = this.changed.has(id);
    const old = isSecond ? undefined : this.catalog.get(id)?.file;
    const unchanged = old?.hash === after.hash;
    const edited =
      old && !unchanged
        ? await this.edit(id, old, before?.hash === old.hash ? before : undefined, after, applied)
        : undefined;
    const version = old && unchanged ? docVersion(old) : (edited?.version ?? { origin: rev, edits: 0 });
    if (isSecond || (old?.edits && version.edits === 0)) this.catalog.docs.drop(id, this.batch);
    // What is larger than a chunk is asked for by those who need it.
    const payload = edited?.payload ?? { bytes: after.bytes };
    const file = { ...placed(path, after), ...version, size: sizeOf(after.bytes) };
    this.set({ id, rev, file }, unchanged ? {} : weightOf(payload) <= CHUNK_BYTES ? payload : {});
  }

  remove(id: string): void {
    if (this.catalog.get(id)?.file?.edits) this.catalog.docs.drop(id, this.batch);
    this.set({ id, rev: ++this.rev }, {});
  }

  /** Notes that the row includes a batch. The row is written again even if the batch changed nothing. */
  acknowledge(id: string, device: string, seq: number): void {
    const { row, payload } = this.changed.get(id) ?? {
      row: { id, ...this.catalog.get(id), rev: ++this.rev },
      payload: {},
    };
    this.changed.set(id, { row: { ...row, seen: { ...row.seen, [device]: seq } }, payload });
  }

  /** Sets or clears a device's entry in `absorbed`, on a row that this change writes. */
  markAbsorbed(id: string, device: string, path: string | undefined): void {
    const written = this.changed.get(id);
    if (!written || written.row.absorbed?.[device] === path) return;
    const { [device]: _, ...others } = written.row.absorbed ?? {};
    written.row = { ...written.row, absorbed: path === undefined ? others : { ...others, [device]: path } };
  }

  /** Adds the rows to the batch. The news may be sent once that is stored. */
  finish(): News[] {
    if (this.catalog.rev !== this.start)
      throw new CrewfoldError('conflict', 'raced', 'A save came in between.');
    const changed = [...this.changed.values()].sort((a, b) => a.row.rev - b.row.rev);
    this.catalog.store(
      changed.map(({ row }) => row),
      this.batch,
    );
    return changed.map(({ row, payload }) => ({ ...entryOf(row), ...payload }));
  }

  private set(row: Row, payload: Payload): void {
    const old = this.catalog.get(row.id);
    const past = old && row.file && pastAfter(old, row.file.hash);
    this.changed.set(row.id, { row: { ...row, seen: old?.seen, past, absorbed: old?.absorbed }, payload });
  }

  private async edit(
    id: string,
    old: DocVersion,
    before: Content | undefined,
    after: Content,
    applied?: Applied,
  ) {
    const text = textOf(after.bytes);
    if (text === undefined) return undefined;
    const doc = applied?.doc ?? (await this.catalog.docs.take(id, old, before));
    if (!doc) return undefined;
    const update = applied?.update ?? doc.edit(text);
    const bytes = doc.since();
    if (bytes.length > 2 * after.bytes.length + HISTORY_ALLOWANCE_BYTES) return undefined;
    const version = { origin: old.origin, edits: old.edits + 1 };
    this.catalog.docs.keep(id, version, doc, this.batch, bytes);
    return { version, payload: { update, onto: docVersion(old) } };
  }
}
