import { findAgent } from '../agents/definitions.ts';
import { settingsOf } from '../settings/lists.ts';
import { type Desk, isPaused } from './desk.ts';
import { sessionKey } from './order.ts';
import { thinkingFor } from './rights.ts';
import type { Round } from './round.ts';

const DEFAULT_AT_ONCE = 4;

/** Lets rounds begin, oldest first: so many at a time, and one of each session. */
export class Gate {
  private readonly inside = new Set<Round>();
  private readonly outside = new Map<Round, () => void>();

  constructor(
    private readonly desk: Desk,
    /** Every round under way, oldest first. */
    private readonly rounds: () => Iterable<Round>,
  ) {}

  /** Rejects with the reason if the round is stopped first. */
  async enter(round: Round): Promise<void> {
    const { signal } = round;
    signal.throwIfAborted();
    let end = () => {};
    await new Promise<void>((resolve) => {
      end = resolve;
      signal.addEventListener('abort', end);
      this.outside.set(round, end);
      this.leave(round);
    });
    signal.removeEventListener('abort', end);
    this.outside.delete(round);
    signal.throwIfAborted();
  }

  leave(round: Round): void {
    this.inside.delete(round);
    this.admit();
  }

  /** Call it whenever a reason to wait may have come or gone. */
  admit(): void {
    if (this.outside.size === 0 || this.desk.halted.aborted || isPaused(this.desk)) return;
    const atOnce = settingsOf(this.desk.team)?.tasksAtOnce ?? DEFAULT_AT_ONCE;
    const ahead = new Map<string | undefined, Round>();
    for (const round of this.rounds()) {
      const session = sessionKey(round.ticket.order);
      const before = session && ahead.get(session);
      if (!before) ahead.set(session, round);
      const letIn = this.outside.get(round);
      if (!letIn || round.signal.aborted) continue;
      const why =
        this.whyAway(round) ||
        (before && 'An earlier task of its session has yet to end.') ||
        (this.inside.size >= atOnce && `Other tasks are running, and \`tasksAtOnce\` is ${atOnce}.`);
      round.standStill(why || undefined);
      if (why) continue;
      this.outside.delete(round);
      this.inside.add(round);
      letIn();
    }
  }

  whyAway({ ticket: { order } }: Round): string | undefined {
    const worker = order.agent === undefined ? undefined : findAgent(this.desk.team, order.agent);
    return this.desk.machines.whyAway(worker, order.machine, thinkingFor(order, worker, '').wanted ?? ['*']);
  }
}
