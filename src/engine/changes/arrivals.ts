import type { Content } from '../files/content.ts';
import type { FileStore } from '../files/file-store.ts';
import { StateBatch, type StateStore } from '../state/state-store.ts';
import { bulkIn, type Change } from './change.ts';
import type { Ledger } from './ledger.ts';

const UNFLUSHED = 'folder/unflushed/';
const QUIET_MS = 500;
const MAX_WAITING = 100;
/** The moment of a boot is worked out from the clock, which drifts. */
const SAME_BOOT_MS = 5000;

interface Unflushed {
  paths: string[];
  bootedAt: number;
}

/**
 * Many new files from another device, as in a first sync. The ledger's one flushed write is their journal, so
 * they appear at once and are flushed when no more come. If the power fails before that, they are owed again.
 */
export class Arrivals {
  private readonly waiting = new Map<string, Unflushed>();
  private timer: ReturnType<typeof setTimeout> | undefined;
  private flushing = Promise.resolve();

  constructor(
    private readonly store: FileStore,
    private readonly state: StateStore,
    private readonly ledger: Ledger,
    private readonly failed: (error: unknown) => void,
  ) {}

  /** Call before the first scan, which would take what a loss of power has damaged for edits. */
  async recover(): Promise<void> {
    const { bulk } = this.store;
    const batch = new StateBatch();
    // A killed process may have made files that it still owes, and a scan would take them as paid.
    const made = [...this.ledger.debts].flatMap(([path, { base }]) => (base ? [] : [path]));
    for (const [key, { paths, bootedAt }] of await this.state.entries<Unflushed>(UNFLUSHED)) {
      if (!bulk || Math.abs(bulk.bootedAt() - bootedAt) > SAME_BOOT_MS) this.ledger.doubt(paths, batch);
      made.push(...paths);
      batch.delete(UNFLUSHED + key);
    }
    if (made.length > 0)
      await Promise.resolve(bulk?.flush(made))
        .then(() => batch.store(this.state))
        .catch(this.failed);
  }

  /** The files of a change that go this way. */
  among(change: Change): Map<string, Content> {
    const fresh = this.store.bulk ? bulkIn(change) : new Map<string, Content>();
    for (const path of fresh.keys()) if (this.ledger.debts.has(path)) fresh.delete(path);
    return fresh;
  }

  /** For files that the ledger already holds. What cannot be made stays owed. */
  async create(files: ReadonlyMap<string, Content>): Promise<void> {
    const { bulk } = this.store;
    if (!bulk || files.size === 0) return;
    const [key, batch] = [UNFLUSHED + crypto.randomUUID(), new StateBatch()];
    const unflushed = { paths: bulk.create(files), bootedAt: bulk.bootedAt() };
    this.waiting.set(key, unflushed);
    batch.put(key, unflushed);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(), this.waiting.size < MAX_WAITING ? QUIET_MS : 0);
    await this.ledger.settle(unflushed.paths, batch);
  }

  /** After a failure, as when the disk was pulled out, the next start checks the files as after a loss of power. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    const due = [...this.waiting];
    this.waiting.clear();
    if (due.length === 0) return this.flushing;
    const leave = (record: (unflushed: Unflushed) => Unflushed | undefined) =>
      this.state.write(new Map(due.map(([key, unflushed]) => [key, record(unflushed)])));
    this.flushing = this.flushing
      .then(() => this.store.bulk?.flush(due.flatMap(([, { paths }]) => paths)))
      .then(
        () => leave(() => undefined),
        (error) => leave(({ paths }) => ({ paths, bootedAt: 0 })).then(() => this.failed(error)),
      )
      .catch(this.failed);
    return this.flushing;
  }
}
