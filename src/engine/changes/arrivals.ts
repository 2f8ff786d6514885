import type { Content } from '../files/content.ts';
import type { FileStore } from '../files/file-store.ts';
import { StateBatch, type StateStore } from '../state/state-store.ts';
import { bulkIn, type Change } from './change.ts';
import type { Ledger } from './ledger.ts';

export const UNFLUSHED = 'folder/unflushed/';
const QUIET_MS = 500;
const MAX_WAITING = 100;
/** The moment of a boot is worked out from the clock, which drifts. */
const SAME_BOOT_MS = 5000;

/** In place of a boot, for files that may not be in the system's memory either. */
const NEVER = 0;

interface Announced {
  key: string;
  files: Map<string, Content>;
}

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
    const made: string[] = [];
    for (const [key, { paths, bootedAt }] of await this.state.entries<Unflushed>(UNFLUSHED)) {
      if (!bulk || Math.abs(bulk.bootedAt() - bootedAt) > SAME_BOOT_MS) this.ledger.owe(paths, true, batch);
      made.push(...paths);
      batch.delete(UNFLUSHED + key);
    }
    if (made.length > 0)
      await Promise.resolve(bulk?.flush(made))
        .then(() => batch.store(this.state))
        .catch(this.failed);
  }

  /** Picks the files of a change that go this way. One record in its batch stands for all of their debts. */
  announce(change: Change, batch: StateBatch): Announced | undefined {
    const files = this.store.bulk && bulkIn(change);
    for (const path of files?.keys() ?? []) if (this.ledger.debts.has(path)) files?.delete(path);
    if (!files?.size) return undefined;
    const key = UNFLUSHED + crypto.randomUUID();
    batch.put(key, { paths: [...files.keys()], bootedAt: NEVER });
    return { key, files };
  }

  /** Once that batch is stored. What cannot be made becomes an ordinary debt. */
  async create({ key, files }: Announced): Promise<void> {
    const { bulk } = this.store;
    if (!bulk) return;
    const batch = new StateBatch();
    const unflushed = { paths: bulk.create(files), bootedAt: bulk.bootedAt() };
    const made = new Set(unflushed.paths);
    this.ledger.owe(
      [...files.keys()].filter((path) => !made.has(path)),
      false,
      batch,
    );
    batch.put(key, unflushed);
    // If this fails the first record stays, and the next start checks every file that it names.
    await batch.store(this.state);
    this.waiting.set(key, unflushed);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(), this.waiting.size < MAX_WAITING ? QUIET_MS : 0);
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
        (error) => leave(({ paths }) => ({ paths, bootedAt: NEVER })).then(() => this.failed(error)),
      )
      .catch(this.failed);
    return this.flushing;
  }
}
