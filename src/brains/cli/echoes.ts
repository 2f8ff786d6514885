/** For a CLI that queues each message, echoes it when its model gets it, and starts again if some are left. */
export class Echoes {
  private unechoed = 0;
  private finish = () => {};

  /** Resolves when the CLI rests with every message answered. */
  prompted(): Promise<void> {
    this.unechoed++;
    return new Promise((resolve) => {
      this.finish = resolve;
    });
  }

  steered(): void {
    this.unechoed++;
  }

  echoed(): void {
    this.unechoed--;
  }

  rested(): void {
    if (this.unechoed <= 0) this.finish();
  }
}
