import type { Remembered } from '../memory/remembered.ts';

export type TurnEvent =
  | { type: 'text'; text: string }
  | { type: 'tool'; name: string; input: unknown }
  | { type: 'warning'; message: string }
  | ({ type: 'remembered' } & Remembered)
  /** The message waits in the outbox. */
  | { type: 'waiting'; id: string }
  /** It has been taken up, and what follows is from this turn. */
  | { type: 'turn'; id: string; turn: string; agent: string; conversation: string; inGroup: boolean };

export interface TurnResult {
  turn: string;
  reply: string;
  brain: string;
  conversation: string;
}

export interface Watcher {
  /** Aborting it stops the turn. A message that still waits stays in the outbox. */
  signal: AbortSignal;
  /** It is on a link that may drop, so aborting only ends the watching. */
  isRemote?: boolean;
  emit(event: TurnEvent): void;
}

interface Watched {
  readonly id: string;
  readonly agent: string;
  readonly conversation: { id: string; kind: string };
  stop(): void;
}

interface Seat extends Watcher {
  turn?: Watched;
  settle(outcome: Promise<TurnResult>): void;
}

/** The callers that wait for the answers to their messages. */
export class Audience {
  private readonly seats = new Map<string, Seat>();

  has(id: string): boolean {
    return this.seats.has(id);
  }

  /** `gaveUp` makes the error for a caller that leaves before the message is taken up. */
  wait(id: string, watcher: Watcher, gaveUp: () => Error): Promise<TurnResult> {
    const answer = new Promise<TurnResult>((resolve) => {
      const leave = () =>
        seat.turn && !seat.isRemote ? seat.turn.stop() : this.answer(id, Promise.reject(gaveUp()));
      const settle = (outcome: Promise<TurnResult>) => {
        watcher.signal.removeEventListener('abort', leave);
        resolve(outcome);
      };
      const seat: Seat = { ...watcher, settle };
      this.seats.set(id, seat);
      watcher.signal.addEventListener('abort', leave);
      if (watcher.signal.aborted) leave();
    });
    answer.catch(() => {});
    return answer;
  }

  attend(id: string, turn: Watched): void {
    const seat = this.seats.get(id);
    if (seat) seat.turn = turn;
    seat?.emit({
      type: 'turn',
      id,
      turn: turn.id,
      agent: turn.agent,
      conversation: turn.conversation.id,
      inGroup: turn.conversation.kind === 'group',
    });
  }

  tell(turn: Watched, event: TurnEvent): void {
    for (const seat of this.seats.values()) if (seat.turn === turn) seat.emit(event);
  }

  isWatching(turn: Watched): boolean {
    return [...this.seats.values()].some((seat) => seat.turn === turn);
  }

  answer(id: string, outcome: Promise<TurnResult>): void {
    outcome.catch(() => {});
    this.seats.get(id)?.settle(outcome);
    this.seats.delete(id);
  }

  /** The ids of the messages that no turn has taken up. */
  unattended(): string[] {
    return [...this.seats].flatMap(([id, { turn }]) => (turn ? [] : id));
  }
}
