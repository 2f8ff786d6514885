import { type Letter, newLetterId } from '../conversations/letter.ts';
import type { TurnContext } from '../turns/tool.ts';

/** How many turns may follow one another, and how many may run in all, from one message of the user's. */
export const MAX_HOPS = 8;
export const MAX_CHAIN_TURNS = 40;
const REMEMBERED_CHAINS = 1000;

/** The start of a message that a turn sends. */
export function following(turn: TurnContext) {
  const { id, chain = id, hops = 0, background } = turn.cause;
  return {
    id: newLetterId(),
    from: turn.agent.id,
    background,
    chain,
    hops: hops + 1,
    outside: turn.hasReadOutside() || undefined,
  };
}

/** Counts the turns that agents set off among themselves. */
export class Chains {
  private readonly chains = new Map<string, { turns: number; isTold: boolean }>();

  /** `stop` and `stopped` both refuse the message. The first is said once for a chain. */
  admit({ chain, task, hops = 0 }: Letter): 'run' | 'stop' | 'stopped' {
    if (chain === undefined) return 'run';
    const state = this.chains.get(chain) ?? { turns: 0, isTold: false };
    this.chains.set(chain, state);
    for (const old of this.chains.keys())
      if (this.chains.size <= REMEMBERED_CHAINS || !this.chains.delete(old)) break;
    // The report of a task is always heard. It counts, so that `isSpent` ends a run of tasks.
    if (task) state.turns++;
    if (task) return 'run';
    if (state.isTold) return 'stopped';
    state.isTold = hops > MAX_HOPS || ++state.turns > MAX_CHAIN_TURNS;
    return state.isTold ? 'stop' : 'run';
  }

  isSpent({ chain = '' }: Letter): boolean {
    return (this.chains.get(chain)?.turns ?? 0) >= MAX_CHAIN_TURNS;
  }
}
