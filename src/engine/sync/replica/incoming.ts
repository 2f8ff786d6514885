import type { ChangeQueue, Draft } from '../../changes/change.ts';
import type { Diagnostic } from '../../diagnostic.ts';
import { codeOf, messageOf } from '../../errors.ts';
import { type Content, contentOf, sameVersion } from '../../files/content.ts';
import { blobRefIn } from '../../files/stand-in.ts';
import { MAX_FILE_BYTES } from '../../limits.ts';
import type { StateBatch } from '../../state/state-store.ts';
import { FileDoc } from '../file-doc.ts';
import {
  CHUNK_BYTES,
  docVersion,
  FILES_PER_MESSAGE,
  type LiveFile,
  type News,
  placed,
  protocolError,
  sameDoc,
  type Want,
} from '../protocol.ts';
import type { Transfers } from '../transfers.ts';
import type { Tracked, Tracking } from './tracking.ts';

const MAX_WANTED = 4 * FILES_PER_MESSAGE;
const MAX_BYTES_WANTED = 16 * 1024 * 1024;

/** The host's news that a replica has not applied yet. Lives for one connection. */
export class Incoming {
  private readonly pending = new Map<string, News>();
  /** Sizes of the files whose content has been asked for. */
  private readonly wanted = new Map<string, number>();
  private readonly stuck = new Map<string, string>();
  private readonly blocked = new Set<string>();
  /** Files whose document gave the wrong text, and has to come whole. */
  private readonly mismatched = new Set<string>();
  /** News whose content comes in chunks. */
  private readonly fetching = new Set<News>();
  private readonly fetched = new WeakSet<News>();
  private latest: number;

  constructor(
    private readonly queue: ChangeQueue,
    private readonly tracking: Tracking,
    private readonly transfers: Transfers,
    private readonly onFetched: () => void,
  ) {
    this.latest = tracking.position.cursor;
  }

  get size(): number {
    return this.pending.size;
  }

  get isBusy(): boolean {
    return this.wanted.size > 0 || this.fetching.size > 0;
  }

  has(id: string): boolean {
    return this.pending.has(id);
  }

  diagnostics(): Diagnostic[] {
    return [...this.stuck].map(([id, reason]) => ({
      path: this.pending.get(id)?.file?.path ?? this.tracking.get(id)?.path ?? '.',
      line: 1,
      severity: 'error',
      code: 'not-received',
      message: `The host's version has not been written here yet. ${reason}`,
    }));
  }

  add(news: News): void {
    this.pending.set(news.id, news);
    this.stuck.delete(news.id);
    this.latest = Math.max(this.latest, news.rev);
    if (news.answer) this.wanted.delete(news.id);
    const withheld = news.answer && news.file && !news.bytes && !news.update;
    if (withheld) this.stuck.set(news.id, 'On the host it is ignored, too large or unreadable.');
  }

  fail(news: News, error: unknown): void {
    this.stuck.set(news.id, messageOf(error));
    if (codeOf(error) === 'path-taken') this.blocked.add(news.id);
  }

  /** Returns whether there is anything to try again. */
  retry(): boolean {
    const any = this.stuck.size > 0;
    this.stuck.clear();
    return any;
  }

  entries(): Iterable<News> {
    return this.pending.values();
  }

  /** A file that is already here with the host's content takes the host's id, and is not transferred. */
  adopt(batch: StateBatch): void {
    if (this.tracking.untracked.size === 0) return;
    for (const { id, file } of this.pending.values()) {
      if (!file || this.tracking.get(id) || !this.tracking.untracked.has(file.path)) continue;
      const local = this.queue.files.get(file.path);
      if (local?.hash === file.hash)
        this.tracking.set({ id, path: file.path, base: placed(file.path, local) }, batch);
    }
  }

  /** Asks for the content of news that could be applied if it had it. */
  async nextWants(): Promise<Want[]> {
    const wants: Want[] = [];
    let bytes = [...this.wanted.values()].reduce((sum, size) => sum + size, 0);
    for (const news of this.pending.values()) {
      if (this.wanted.size >= MAX_WANTED || bytes >= MAX_BYTES_WANTED) break;
      if (!news.file || this.wanted.has(news.id) || this.isHeld(news) || this.hasContent(news)) continue;
      if (blobRefIn(news.bytes)) {
        this.fetch(news);
        continue;
      }
      const size = Math.min(news.file.size, CHUNK_BYTES);
      this.wanted.set(news.id, size);
      bytes += size;
      const tracked = this.tracking.get(news.id);
      const related = tracked?.doc?.origin === news.file.origin && !this.mismatched.has(news.id);
      const doc = related ? await this.openDoc(tracked) : undefined;
      wants.push(doc ? { id: news.id, have: tracked?.doc, vector: doc.vector() } : { id: news.id });
    }
    return wants;
  }

  /** The news that can be applied now, as one change. */
  ready(): News[] {
    const [moves, others] = [[] as News[], [] as News[]];
    const awaited = new Set<string>();
    for (const news of this.pending.values()) {
      if (this.isHeld(news)) continue;
      if (!this.hasContent(news)) awaited.add(news.file?.path ?? '');
      else if (this.tracking.get(news.id)?.path === news.file?.path || !this.tracking.get(news.id))
        others.push(news);
      else moves.push(news);
    }
    // A deleted file stays until what replaces it is here, so that the path is never empty in between.
    const due = moves.filter(({ id, file }) => file || !awaited.has(this.tracking.get(id)?.path ?? ''));
    const placeable = this.withRoom([...due, ...others]);
    let bytes = 0;
    return placeable.slice(0, due.length + FILES_PER_MESSAGE).filter((news, at) => {
      const fits = at < due.length || bytes < MAX_BYTES_WANTED;
      bytes += Math.min(news.file?.size ?? 0, MAX_FILE_BYTES);
      return fits;
    });
  }

  async apply(items: News[], draft: Draft): Promise<void> {
    for (const news of items.filter((item) => !this.isInStep(item))) {
      for (const path of [this.tracking.get(news.id)?.path, news.file?.path])
        if (path) await draft.read(path);
    }
    // Reading may have taken in saves, which the host must merge first, or met a checkout.
    if (this.tracking.isPaused) return;
    const resolved = new Map<News, Resolved | undefined>();
    for (const news of items.filter((item) => !this.isHeld(item))) {
      const content = news.file && !this.isInStep(news) ? await this.resolve(news, news.file) : undefined;
      if (content || !news.file || this.isInStep(news)) resolved.set(news, content);
    }
    const applied = this.withRoom([...resolved.keys()]);
    const moving = applied.filter((news) => !this.isInStep(news));
    for (const { id, file } of moving) {
      const from = this.tracking.get(id)?.path;
      if (from !== undefined && from !== file?.path) draft.remove(from);
    }
    for (const news of moving) this.write(news, resolved.get(news), draft);
    draft.batch.onStored(() => {
      for (const { id } of applied) this.pending.delete(id);
      // A file or a folder that was in the way may have moved.
      if (moving.length > 0)
        for (const id of this.blocked) if (this.blocked.delete(id)) this.stuck.delete(id);
    });
    // A cursor that lags only repeats a few rows, so it is not worth a write of its own.
    if (moving.length > 0 || items.length > 1) this.saveCursor(new Set(applied), draft.batch);
  }

  private write({ id, file }: News, resolved: Resolved | undefined, draft: Draft): void {
    const tracked = this.tracking.get(id);
    if (!file || !resolved) {
      this.tracking.forget(id, draft.batch);
      return;
    }
    const from = tracked?.path === file.path ? undefined : tracked?.path;
    draft.write(file.path, resolved.content.bytes, { executable: file.executable, from });
    const doc = docVersion(file);
    if (resolved.doc) this.tracking.docs.keep(id, doc, resolved.doc, draft.batch);
    else if (tracked?.doc?.edits && doc.edits === 0) this.tracking.docs.drop(id, draft.batch);
    this.tracking.set({ id, path: file.path, base: placed(file.path, file), doc }, draft.batch);
    this.mismatched.delete(id);
  }

  private saveCursor(applied: Set<News>, batch: StateBatch): void {
    let cursor = this.latest;
    for (const news of this.pending.values()) if (!applied.has(news)) cursor = Math.min(cursor, news.rev - 1);
    this.tracking.moveTo({ cursor, latest: Math.max(this.latest, this.tracking.position.latest) }, batch);
  }

  /** While this device has unsent changes to a file, the host's changes to it wait for the host's merge. */
  private isHeld({ id }: News): boolean {
    return this.tracking.changed.has(id) || this.stuck.has(id);
  }

  private isInStep({ id, file }: News): boolean {
    const tracked = this.tracking.get(id);
    if (!file) return !tracked;
    return tracked?.path === file.path && sameVersion(tracked.base, file) && sameDoc(tracked.doc, file);
  }

  private fetch(news: News): void {
    if (this.fetching.has(news)) return;
    this.fetching.add(news);
    void this.transfers
      .fetch(news.bytes)
      .then(
        () => this.fetched.add(news),
        (error) => {
          if (this.pending.get(news.id) !== news) return;
          // Asked for anew, since the host may have to put it among its blobs again.
          this.pending.set(news.id, { ...news, bytes: undefined });
          this.fail(news, error);
        },
      )
      .finally(() => {
        this.fetching.delete(news);
        this.onFetched();
      });
  }

  private hasContent(news: News): boolean {
    const { id, file, bytes, update, onto } = news;
    if (bytes) return !blobRefIn(bytes) || this.fetched.has(news);
    if (!file || (update && !onto)) return true;
    if (this.mismatched.has(id)) return false;
    const tracked = this.tracking.get(id);
    if (tracked?.base?.hash === file.hash && (file.edits === 0 || sameDoc(tracked.doc, file))) return true;
    return update !== undefined && sameDoc(tracked?.doc, onto);
  }

  private async resolve(news: News, file: LiveFile): Promise<Resolved | undefined> {
    const tracked = this.tracking.get(news.id);
    if (news.update && (!news.onto || !sameDoc(tracked?.doc, file))) {
      const doc = news.onto ? await this.openDoc(tracked) : new FileDoc();
      const content = doc?.apply(news.update, file.hash);
      if (content) return { content, doc };
    } else {
      const content = news.bytes
        ? contentOf(await this.transfers.unwrap(news.bytes))
        : tracked && (await this.tracking.baseContent(tracked));
      if (content?.hash === file.hash) return { content };
    }
    if (news.bytes || (news.update && !news.onto))
      throw protocolError(`the content of ${file.path} does not match its hash`);
    this.mismatched.add(news.id);
    this.pending.set(news.id, { id: news.id, rev: news.rev, file });
    return undefined;
  }

  private async openDoc(tracked: Tracked | undefined): Promise<FileDoc | undefined> {
    if (!tracked?.doc) return undefined;
    const seed = tracked.doc.edits === 0 ? await this.tracking.baseContent(tracked) : undefined;
    return this.tracking.docs.take(tracked.id, tracked.doc, seed);
  }

  /** Drops the news whose path is held by a file that is not itself leaving. */
  private withRoom(items: News[]): News[] {
    for (let placeable = items; ; ) {
      const leaving = new Set(placeable.map(({ id }) => id));
      const isFree = ({ id, file }: News) => {
        const occupant = file && this.tracking.at(file.path);
        if (occupant && occupant.id !== id) {
          return leaving.has(occupant.id) && this.pending.get(occupant.id)?.file?.path !== file.path;
        }
        return !file || !this.tracking.untracked.has(file.path);
      };
      const next = placeable.filter(isFree);
      if (next.length === placeable.length) return next;
      placeable = next;
    }
  }
}

interface Resolved {
  content: Content;
  doc?: FileDoc;
}
