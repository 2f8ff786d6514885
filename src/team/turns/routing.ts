import { messageOf } from '../../engine/errors.ts';
import { mentionedMembers } from '../colleagues/replies.ts';
import { addressOf, type Conversation, canAnswer, whyClosed } from '../conversations/address.ts';
import { copyId } from '../conversations/ids.ts';
import type { Letter } from '../conversations/letter.ts';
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
  let conversation: Conversation;
  try {
    conversation = known ?? addressOf(team, letter.to);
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
