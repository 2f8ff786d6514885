import type { z } from 'zod';
import type { Draft } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { findAgent } from '../agents/definitions.ts';
import { standingOf } from '../bots/roster.ts';
import { conversationFolder } from '../layout.ts';
import { shortId } from '../names.ts';
import type { Team } from '../team.ts';
import type { ConversationFile } from './conversation.ts';

type Fields = z.output<typeof ConversationFile>;

export interface Conversation extends Omit<Fields, 'kind'> {
  id: string;
  kind: Fields['kind'] | 'dialog';
  /** Its file has yet to be written. */
  isNew?: boolean;
}

/** One that exists: by its file, or as the dialog of a bot, archived or not. */
export function conversationOf(team: Team, id: string): Conversation | undefined {
  if (findAgent(team, id)?.id === id && standingOf(team, id) !== 'agent')
    return { id, kind: 'dialog', members: [id] };
  return team.views.collection('conversations').get(id);
}

/** Where a message to `name` goes. An agent without a seat, and any agent if `fresh`, starts a job. */
export function addressOf(team: Team, name: string, fresh = false): Conversation {
  const agent = findAgent(team, name);
  const existing = fresh
    ? undefined
    : (conversationOf(team, name) ?? (agent && conversationOf(team, agent.id)));
  if (existing) return existing;
  if (agent) return { id: `${agent.id}-${shortId(6)}`, kind: 'job', members: [agent.id], isNew: true };
  const message = `There is no agent or conversation "${name}". See \`crewfold list agents\` and \`crewfold dialogs\`.`;
  throw new CrewfoldError('not-found', 'no-agent', message);
}

/** A job that goes on from one waking to the next. */
export function jobNamed(team: Team, id: string, agent: string, purpose?: string): Conversation {
  const known = conversationOf(team, id);
  if (!known) return { id, kind: 'job', members: [agent], purpose, isNew: true };
  return known.kind === 'job' && known.members[0] === agent
    ? known
    : jobNamed(team, `${id}-job`, agent, purpose);
}

export function existingConversation(team: Team, name: string): Conversation {
  const conversation = addressOf(team, name);
  if (!conversation.isNew) return conversation;
  const message = `${name} has no seat, and so no dialog of its own. \`crewfold dialogs --all\` lists its jobs.`;
  throw new CrewfoldError('not-found', 'no-conversation', message);
}

/** Why nobody can answer there, if nobody can. */
export function whyClosed(
  team: Team,
  { id, members }: Pick<Conversation, 'id' | 'members'>,
): string | undefined {
  if (members.some((member) => canAnswer(team, member))) return undefined;
  const archived = members.find((member) => standingOf(team, member) === 'archived');
  return archived
    ? `${archived} is archived, and takes no messages. Bring it back with \`crewfold bot restore ${archived}\`.`
    : `${id} has no member that could answer.`;
}

export const canAnswer = (team: Team, id: string): boolean =>
  findAgent(team, id)?.id === id && standingOf(team, id) !== 'archived';

/** Writes the file of a conversation that is new. */
export function startConversation(draft: Draft, conversation: Conversation): void {
  const { id, isNew, kind, members, title, purpose, created = new Date().toISOString() } = conversation;
  const fields = { kind, members, title, purpose, created };
  if (isNew)
    draft.write(`${conversationFolder(id)}/conversation.json`, `${JSON.stringify(fields, null, 2)}\n`);
}
