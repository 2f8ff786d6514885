import type { Change, ChangeQueue } from '../../changes/change.ts';
import { StateBatch, type StateStore } from '../../state/state-store.ts';
import { DeletionGuard, questionAbout } from '../deletion-guard.ts';
import type { News } from '../protocol.ts';
import type { Catalog } from './catalog.ts';
import { changesFor, differences } from './catch-up.ts';
import { Revision } from './revision.ts';

export interface KeeperOptions {
  queue: ChangeQueue;
  state: StateStore;
  /** The folder is not shared while git has put other files in it, or is briefly at work and may be about to. */
  pause?: { reason(): string | undefined; isBrief(): boolean };
}

const RECHECK_MS = 50;

/** Keeps the catalog in step with the folder, and lets it fall behind while the folder is not to be shared. */
export class CatalogKeeper {
  /** A mass deletion that awaits an answer. */
  heldDeletions: string[] = [];
  private readonly guard = new DeletionGuard();
  private behind = true;
  private changedSinceAsking = true;
  private resuming: Promise<void> | undefined;
  private closed = false;

  constructor(
    private readonly options: KeeperOptions,
    private readonly catalog: Catalog,
    private readonly publish: (news: News[]) => void,
  ) {}

  get pauseReason(): string | undefined {
    const { length } = this.heldDeletions;
    return this.options.pause?.reason() ?? (length > 0 ? questionAbout(length) : undefined);
  }

  async follow(change: Change, batch: StateBatch): Promise<void> {
    this.changedSinceAsking = true;
    if (this.guard.verdict(this.guard.saw(change), this.catalog.size) !== 'send') this.behind = true;
    if (!this.closed && this.isInStep()) await this.revise(change.files, batch);
  }

  /** Whether the catalog shows the folder. If not, catching up has been started. */
  isInStep(): boolean {
    if (!this.behind && !this.isPaused) return true;
    this.behind = true;
    void this.resume();
    return false;
  }

  /** Resolves when the catalog has caught up, or is closed. */
  resume(): Promise<void> {
    this.resuming ??= (async () => {
      do {
        await new Promise((resolve) => setTimeout(resolve, RECHECK_MS));
        if (this.closed || this.isPaused || (this.heldDeletions.length > 0 && !this.changedSinceAsking))
          continue;
        await this.options.queue.settle();
        // A failure here is the state's, which the folder reports; the next round tries again.
        await this.catchUp().catch(() => {});
      } while (this.behind && !this.closed);
      this.resuming = undefined;
    })();
    return this.resuming;
  }

  /** `confirmed` lets a mass deletion through. */
  catchUp(confirmed = false): Promise<void> {
    const { queue, state } = this.options;
    return queue.between(async () => {
      if (this.closed || this.isPaused) return;
      const missed = differences(queue, this.catalog);
      const verdict = confirmed ? 'send' : this.guard.verdict(missed.removed.length, this.catalog.size);
      this.heldDeletions = verdict === 'ask' ? missed.removed : [];
      this.changedSinceAsking = false;
      if (verdict !== 'send') return;
      for await (const files of changesFor(queue, missed)) {
        const batch = new StateBatch();
        await this.revise(files, batch);
        await batch.store(state);
      }
      this.behind = false;
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.resuming;
  }

  private get isPaused(): boolean {
    return Boolean(this.options.pause?.isBrief() || this.options.pause?.reason());
  }

  private async revise(files: Change['files'], batch: StateBatch): Promise<void> {
    const revision = new Revision(this.catalog, batch);
    await revision.follow(files);
    const news = revision.finish();
    batch.onStored(() => this.publish(news));
  }
}
