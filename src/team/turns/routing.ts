import { messageOf } from '../../engine/errors.ts';
import { standingOf } from '../bots/roster.ts';
import { botSetUpIn } from '../bots/set-up-chat.ts';
import { mentionedMembers } from '../colleagues/replies.ts';
import {
  addressOf,
  type Conversation,
  canAnswer,
  conversationOf,
  whyClosed,
} from '../conversations/address.ts';
import { copyId } from '../conversations/ids.ts';
import type { Letter } from '../conversations/letter.ts';
import { conversationFolder } from '../layout.ts';
import type { Team } from '../team.ts';

export type Route =
  /** Something that it needs may still be on its way from another device. */
  | { kind: 'wait'; why: string }
  | { kind: 'closed'; conversation: Conversation; why: string }
  | { kind: 'group'; conversation: Conversation }
  | { kind: 'turn'; conversation: Conversation; agent: string };

export function routeOf(team: Team, letter: Letter, known?: Conversation): Route {
  const missing = letter.attachments?.find((path) => !team.queue.files.has(path));
  if (missing) return { kind: 'wait', why: `Its attachment ${missing} is not there.` };
  // Not to whoever else goes by that name, while a bot's file is away.
  if (
    !known &&
    !conversationOf(team, letter.to) &&
    hasTranscript(team, letter.to) &&
    !canAnswer(team, letter.to)
  )
    return { kind: 'wait', why: `agents/${letter.to}.md is not there.` };
  let conversation: Conversation;
  try {
    conversation =
      known ??
      addressOf(team, (!conversationOf(team, letter.to) && botSetUpIn(team, letter.to)) || letter.to);
  } catch (error) {
    return { kind: 'wait', why: messageOf(error) };
  }
  const member = conversation.kind === 'group' ? letter.member : undefined;
  const why = whyClosed(team, member ? { id: member, members: [member] } : conversation);
  if (why) return { kind: 'closed', conversation, why };
  if (conversation.kind === 'group' && !member) return { kind: 'group', conversation };
  const agent = member ?? conversation.members.find((id) => canAnswer(team, id)) ?? '';
  return { kind: 'turn', conversation, agent };
}

const hasTranscript = (team: Team, id: string) => team.queue.pathsWithin(conversationFolder(id)).length > 0;

/** Why a running turn must end, if it must. A definition that is only missing may be in the middle of a save. */
export function whyOver(team: Team, turn: { agent: string; conversation: Conversation }): string | undefined {
  if (canAnswer(team, turn.agent)) return undefined;
  if (standingOf(team, turn.agent) === 'archived') return `${turn.agent} was archived.`;
  const isLeft =
    turn.conversation.kind === 'group'
      ? conversationOf(team, turn.conversation.id)?.members.includes(turn.agent)
      : hasTranscript(team, turn.conversation.id);
  return isLeft ? undefined : `${turn.agent} was deleted.`;
}

/** A message to a group, once for each member that is to answer: those it mentions, or else all. */
export function copiesFor(team: Team, letter: Letter, group: Conversation): Letter[] {
  const mentioned = mentionedMembers(team, group, letter.text);
  const members = mentioned.length > 0 ? mentioned : group.members.filter((id) => canAnswer(team, id));
  const { from, text, at = new Date().toISOString() } = letter;
  return [...new Set(members)].map((member, index) => {
    const id = copyId(letter.id, index);
    return { id, to: group.id, member, from, at, shown: true, text };
  });
}
