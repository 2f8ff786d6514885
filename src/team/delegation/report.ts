import type { Draft } from '../../engine/changes/change.ts';
import { findAgent } from '../agents/definitions.ts';
import { addressOf, canAnswer, conversationOf, startConversation } from '../conversations/address.ts';
import { tagged } from '../conversations/for-model.ts';
import { HUB, post } from '../conversations/letter.ts';
import { leaveNote } from '../inbox/leave-note.ts';
import type { Team } from '../team.ts';
import type { Origin } from './origin.ts';

export type { Origin };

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

const SHOWN_CHARACTERS = 8000;

const ENDED = {
  done: 'is done',
  failed: 'has failed',
  cancelled: 'was cancelled',
  interrupted: 'was interrupted',
};

/** Wakes the task's owner. Call it in the change that ends the round, which makes it happen exactly once. */
export async function reportEnding(team: Team, draft: Draft, ending: Ending): Promise<void> {
  const { id, round, state, title, owner, origin, text, outside } = ending;
  const heading = `The task ${title ? `"${title}" ` : ''}${ENDED[state]}`;
  const rest = text.length > SHOWN_CHARACTERS ? `\n\nThe rest is in tasks/${id}/result.md.` : '';
  const start = text.slice(0, SHOWN_CHARACTERS).toWellFormed();
  const agent = owner && findAgent(team, owner)?.id;
  const wakes = agent && canAnswer(team, agent);
  // An owner that is no agent is a script, which asks for its results itself.
  const isUnheard = !owner && state !== 'cancelled';
  if (state === 'interrupted' || isUnheard) {
    const again = state === 'interrupted' ? `\n\n\`crewfold task retry ${id}\` runs it again.` : '';
    const fields = { kind: state === 'done' ? 'result' : 'warning', title: heading, source: `tasks/${id}` };
    leaveNote(draft, { ...fields, outside }, start + rest + again, `${id}#${round}`);
  }
  if (!wakes) return;
  const { conversation: wanted = agent, ...carried } = origin ?? {};
  const asked = conversationOf(team, wanted);
  const conversation = asked?.members.includes(agent) ? asked : addressOf(team, agent);
  startConversation(draft, conversation);
  post(draft, {
    ...{ id: `${id}#${round}`, from: HUB, to: conversation.id, ...carried, task: id, outside },
    member: conversation.kind === 'group' ? agent : undefined,
    text: `${heading}. Its id is ${id}.\n\n${tagged('attachment', { path: `tasks/${id}/result.md` }, start)}${rest}`,
  });
}
