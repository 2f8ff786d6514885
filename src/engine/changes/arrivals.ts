import type { Content } from '../files/content.ts';
import type { FileStore } from '../files/file-store.ts';
import { bulkIn, type Change } from './change.ts';
import type { Ledger } from './ledger.ts';

const QUIET_MS = 500;
const MAX_UNFLUSHED = 50_000;

interface Listener {
  between(work: () => Promise<void>): Promise<void>;
  failed(error: unknown): void;
}

/**
 * Many new files from another device, as in a first sync. The ledger's one flushed write is their journal, so
 * they appear at once and are flushed when no more come. Until then their debts stay stored.
 */
export class Arrivals {
  private unflushed: string[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;
  private flushing = Promise.resolve();

  constructor(
    private readonly store: FileStore,
    private readonly ledger: Ledger,
    private readonly listener: Listener,
  ) {}

  /** A killed process may have left files that look whole and are not flushed. A scan would clear their debts. */
  async flushOwed(): Promise<void> {
    const owed = [...this.ledger.debts].flatMap(([path, { base }]) => (base ? [] : [path]));
    if (owed.length > 0) await this.store.bulk?.flush(owed).catch(this.listener.failed);
  }

  /** The files of a change that go this way. */
  among(change: Change): Map<string, Content> {
    const fresh = this.store.bulk ? bulkIn(change) : new Map<string, Content>();
    for (const path of fresh.keys()) if (this.ledger.debts.has(path)) fresh.delete(path);
    return fresh;
  }

  /** For files that the ledger already holds. What cannot be made stays owed. */
  create(files: ReadonlyMap<string, Content>): void {
    if (files.size === 0) return;
    for (const path of this.store.bulk?.create(files) ?? []) {
      this.ledger.debts.delete(path);
      this.unflushed.push(path);
    }
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(), this.unflushed.length < MAX_UNFLUSHED ? QUIET_MS : 0);
  }

  /** Must not be awaited inside the queue. After a failure the debts stay, and the next start checks the files. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    const paths = this.unflushed.splice(0);
    if (paths.length === 0) return this.flushing;
    this.flushing = this.flushing
      .then(() => this.store.bulk?.flush(paths))
      .then(() =>
        this.listener.between(() => this.ledger.settle(paths.filter((at) => !this.ledger.debts.has(at)))),
      )
      .catch(this.listener.failed);
    return this.flushing;
  }
}
