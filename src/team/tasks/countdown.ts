/** A timeout whose clock can be stopped. It starts stopped. */
export class Countdown {
  private timer: NodeJS.Timeout | undefined;
  private since = 0;

  constructor(
    private leftMs: number,
    private readonly due: () => void,
  ) {}

  run(): void {
    if (this.timer) return;
    this.since = performance.now();
    this.timer = setTimeout(this.due, Math.max(this.leftMs, 0));
  }

  hold(): void {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.leftMs -= performance.now() - this.since;
  }
}
