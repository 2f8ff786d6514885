import type { Draft } from '../../engine/changes/change.ts';
import { canAnswer } from '../conversations/address.ts';
import { HUB, post } from '../conversations/letter.ts';
import type { Team } from '../team.ts';

/** Where a bot started a task from. It is kept in the task's status, and passed back as it is. */
export interface Origin {
  conversation: string;
  /** What set off the background run that started it. */
  background?: string | undefined;
  chain?: string | undefined;
  hops?: number | undefined;
}

export interface Ending {
  id: string;
  /** The number of its prompt. Each ends once. */
  round: number;
  state: 'done' | 'failed' | 'cancelled' | 'interrupted';
  title?: string | undefined;
  owner?: string | undefined;
  origin?: Origin | undefined;
  /** Its last reply, or why it failed. */
  text: string;
  outside?: boolean | undefined;
}

/** Wakes the task's owner. Call it in the change that ends the round, which makes it happen exactly once. */
export async function reportEnding(team: Team, draft: Draft, ending: Ending): Promise<void> {
  const { id, round, state, owner, text, outside } = ending;
  if (owner && canAnswer(team, owner))
    post(draft, {
      id: `${id}#${round}`,
      from: HUB,
      to: owner,
      outside,
      text: `Task ${id} is ${state}.\n\n${text}`,
    });
}
