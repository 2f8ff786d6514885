import { CrewfoldError, messageOf } from '../errors.ts';
import type { FileStore, Watch } from '../files/file-store.ts';
import type { IgnoreRules } from '../files/ignore-rules.ts';
import { HALF_SAVE_MS, type Intake } from './intake.ts';

const RETRY_MS = 1000;
const SOON_MS = 3000;
const RESCAN_EVERY_MS = 60_000;
/** The system drops events when its queue overflows, and does not say so. */
const BURST_HINTS = 1000;
const BURST_OVER_MS = 250;

interface Watched {
  pass(): Promise<unknown>;
  rescan(): Promise<void>;
  failed(error: unknown): void;
}

type Timer = ReturnType<typeof setTimeout>;

/** Decides when the folder is looked at: on a hint, after a burst, and now and then. */
export class Watching {
  private watch: Watch | undefined;
  private passing = false;
  private passTimer: Timer | undefined;
  private rescanTimer: Timer | undefined;
  private rescanning: Promise<void> | undefined;
  private hintsSinceRescan = 0;
  private watchedRules = 0;
  private rescanEvery = RESCAN_EVERY_MS;

  constructor(
    private readonly store: FileStore,
    private readonly rules: IgnoreRules,
    private readonly intake: Intake,
    private readonly folder: Watched,
  ) {}

  get isOn(): boolean {
    return this.watch !== undefined;
  }

  async start(firstScan: () => Promise<void>): Promise<void> {
    await this.intake.readRules();
    this.watchedRules = this.rules.version;
    const watch = await this.store.watch({
      hint: (path) => this.hint(path),
      skips: (folder) => this.rules.ignores(folder, true),
      failed: (error) => {
        this.rescanEvery = RETRY_MS;
        const message = `Saves are noticed late, since the folder cannot be watched: ${messageOf(error)}`;
        this.folder.failed(new CrewfoldError('failed', 'watch-failed', message));
      },
    });
    try {
      await firstScan();
    } catch (error) {
      await watch.close();
      throw error;
    }
    this.watch = watch;
    this.rescanIn(this.rescanEvery);
    this.wake();
  }

  async caughtUp(): Promise<void> {
    await this.watch?.caughtUp();
  }

  /** Starts taking in whatever is pending. */
  wake(): void {
    if (this.watch && !this.passing && (this.intake.backlog > 0 || this.intake.isWaiting)) void this.run();
  }

  rescanSoon(): void {
    this.rescanIn(SOON_MS);
  }

  async stop(): Promise<void> {
    const { watch } = this;
    this.watch = undefined;
    clearTimeout(this.passTimer);
    clearTimeout(this.rescanTimer);
    await this.rescanning;
    await watch?.close();
  }

  private hint(path: string): void {
    if (++this.hintsSinceRescan >= BURST_HINTS) this.rescanIn(BURST_OVER_MS);
    if (this.intake.hint(path)) this.wake();
  }

  private async run(): Promise<void> {
    this.passing = true;
    clearTimeout(this.passTimer);
    let nextIn = HALF_SAVE_MS / 4;
    try {
      do {
        // Both ends of a rename, and both halves of most saves, are then in hand.
        await this.caughtUp();
        if (this.watch) await this.folder.pass();
      } while (this.watch && this.intake.backlog > 0);
      if (this.rules.version !== this.watchedRules) this.rescanIn(0);
    } catch (error) {
      this.folder.failed(error);
      nextIn = RETRY_MS;
    }
    this.passing = false;
    const pending = this.intake.backlog > 0 || this.intake.isWaiting;
    if (this.watch && pending) this.passTimer = setTimeout(() => this.wake(), nextIn);
  }

  private rescanIn(delay: number): void {
    if (!this.watch) return;
    clearTimeout(this.rescanTimer);
    this.rescanTimer = setTimeout(() => {
      this.rescanning = Promise.resolve(this.rescanning).then(() => this.rescan());
    }, delay);
  }

  private async rescan(): Promise<void> {
    // New folders among the dropped events are not watched, and nor are those no longer ignored.
    const renew = this.hintsSinceRescan >= BURST_HINTS || this.rules.version !== this.watchedRules;
    this.hintsSinceRescan = 0;
    this.watchedRules = this.rules.version;
    this.rescanIn(this.rescanEvery);
    try {
      if (renew) await this.watch?.renew();
      if (this.watch) await this.folder.rescan();
    } catch (error) {
      this.folder.failed(error);
    }
  }
}
