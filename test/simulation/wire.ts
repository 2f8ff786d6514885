import type { Link, Session } from '../../src/engine/sync/protocol.ts';
import type { Chance } from './chance.ts';

/** One direction of a connection: in order, and as late as chance has it. */
export class Wire implements Link {
  receiver: Session | undefined;
  private readonly queue: (Uint8Array | 'end')[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;
  private ended = false;

  constructor(
    private readonly chance: Chance,
    private readonly events: { sent(bytes: Uint8Array): Uint8Array; ended(): void },
  ) {}

  async send(bytes: Uint8Array): Promise<void> {
    if (!this.ended) this.push(this.events.sent(bytes));
  }

  /** What was sent still arrives, and then the receiver hears of the end. */
  close(): void {
    if (!this.ended) this.push('end');
    this.ended = true;
  }

  /** What is on its way is lost. */
  cut(): void {
    this.queue.length = 0;
    this.ended = false;
    this.close();
  }

  /** Nothing arrives for a while. */
  stall(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.deliver(), ms);
  }

  private push(item: Uint8Array | 'end'): void {
    this.queue.push(item);
    if (!this.timer) this.stall(this.chance.below(12));
  }

  private deliver(): void {
    const item = this.queue.shift();
    this.timer = undefined;
    if (this.queue.length > 0) this.stall(this.chance.below(6));
    if (item === 'end') {
      this.receiver?.closed();
      this.receiver = undefined;
      this.events.ended();
    } else if (item) void this.receiver?.receive(item);
  }
}
