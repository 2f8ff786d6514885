import { CrewfoldError } from '../../engine/errors.ts';
import { Thought } from '../turns/thought.ts';
import type { Desk } from './desk.ts';
import { Journal } from './journal.ts';
import type { Ticket } from './order.ts';
import type { Status } from './task.ts';
import type { Notify } from './webhook.ts';

export type Stop = 'cancelled' | 'timeout' | 'interrupted' | 'endless-output';

/** One prompt of a task, from when it is queued until its ending is in the folder. */
export class Round {
  readonly journal: Journal;
  readonly thought = new Thought();
  /** Why it stands still, if it does. */
  waiting: string | undefined;
  /** The task as this round left it. A reply may follow at once. */
  ending: Status | undefined;
  /** Resolves once the ending is in the folder. Rejects if this process cannot put it there, or not yet. */
  readonly ended: Promise<void>;
  settle: (error?: unknown) => void = () => {};
  private readonly stopping = new AbortController();

  constructor(
    desk: Desk,
    public ticket: Ticket,
    /** From the command that asked. It holds a secret, so it is in memory only. */
    readonly notify?: Notify,
  ) {
    this.journal = new Journal(desk, ticket);
    this.ended = new Promise((resolve, reject) => {
      this.settle = (error) => (error ? reject(error) : resolve());
    });
    this.ended.catch(() => {});
  }

  get id(): string {
    return this.ticket.id;
  }

  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  /** The first reason counts. */
  stop(code: Stop, message: string): void {
    this.fail(new CrewfoldError('failed', code, message));
  }

  fail(reason: unknown): void {
    this.stopping.abort(reason);
  }

  /** With no reason, it goes on. */
  standStill(why: string | undefined): void {
    if (why === this.waiting) return;
    this.waiting = why;
    this.journal.set({ waiting: why });
    void this.journal.add(why ? 'waiting' : 'resumed', why);
  }
}
