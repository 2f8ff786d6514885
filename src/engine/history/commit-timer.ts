/** Under constant edits a commit comes after this many quiet periods. */
const MAX_PERIODS = 10;
const MAX_RETRY_MS = 60_000;

/** Says when to commit without being asked: after a quiet spell, and ever more slowly after a failure. */
export class CommitTimer {
  private timer: NodeJS.Timeout | undefined;
  private firstEditAt: number | undefined;
  private failures = 0;
  private running = false;

  constructor(
    private readonly quietMs: number,
    private readonly due: () => void,
  ) {}

  start(): void {
    this.running = true;
  }

  stop(): void {
    this.running = false;
    clearTimeout(this.timer);
  }

  edited(): void {
    if (!this.running) return;
    this.firstEditAt ??= performance.now();
    this.set(Math.min(this.quietMs, this.firstEditAt + this.quietMs * MAX_PERIODS - performance.now()));
  }

  /** Brings no commit forward, and puts none off. */
  ensure(): void {
    if (!this.timer) this.set(this.quietMs);
  }

  failed(): void {
    this.set(Math.min(Math.min(this.quietMs, 1000) * 2 ** this.failures++, MAX_RETRY_MS));
  }

  succeeded(): void {
    this.failures = 0;
  }

  private set(delayMs: number): void {
    if (!this.running) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => {
        this.timer = undefined;
        this.firstEditAt = undefined;
        this.due();
      },
      Math.max(delayMs, 0),
    ).unref();
  }
}
