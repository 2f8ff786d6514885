import type { Draft } from '../../engine/changes/change.ts';
import { findAgent } from '../agents/definitions.ts';
import { addressOf, type Conversation, canAnswer, startConversation } from '../conversations/address.ts';
import { HUB, type Letter, newLetterId, post } from '../conversations/letter.ts';
import { mentionsIn } from '../conversations/mentions.ts';
import type { Team } from '../team.ts';
import type { TurnContext } from '../turns/tool.ts';
import { following } from './chain.ts';

const MAX_MENTIONS = 10;

/** Tells whoever waits for a message that it was not answered. */
export function reportFailure(
  draft: Draft,
  letter: Pick<Letter, 'replyTo' | 'chain' | 'hops' | 'background'> & { id?: string },
  agent: string,
  why: string,
) {
  const { replyTo, id = newLetterId(), chain = id, background, hops = 0 } = letter;
  const text = `${agent} could not answer your message. ${why}`;
  if (replyTo)
    post(draft, { id: newLetterId(), from: HUB, ...replyTo, background, chain, hops: hops + 1, text });
}

/** Passes a reply on: to a colleague that asked and has heard nothing, and to the members of a group that it mentions. */
export function passOn(draft: Draft, turn: TurnContext, reply: string): void {
  const { team, cause, conversation, agent } = turn;
  if (cause.replyTo && !turn.wroteTo.has(cause.replyTo.member))
    post(draft, {
      ...following(turn),
      ...cause.replyTo,
      receipt: conversation.kind !== 'job' || undefined,
      text: reply,
    });
  for (const member of conversation.kind === 'group' ? mentionedMembers(team, conversation, reply) : [])
    if (member !== agent.id)
      post(draft, { ...following(turn), to: conversation.id, member, shown: true, text: reply });
}

export function mentionedMembers(team: Team, { members }: Conversation, text: string): string[] {
  const ids = mentionsIn(text).map(({ kind, name }) => kind === 'bot' && findAgent(team, name)?.id);
  return members.filter((member) => ids.includes(member) && canAnswer(team, member));
}

/**
 * Gives the user's message to those it mentions: a bot in its own dialog, an agent in a new job. Returns what the
 * user should hear of that.
 */
export function forwardMentions(team: Team, draft: Draft, letter: Letter, here: Conversation): string[] {
  const mentions = letter.from === 'user' && !letter.via ? mentionsIn(letter.text) : [];
  const notes =
    mentions.length > MAX_MENTIONS ? [`Only the first ${MAX_MENTIONS} mentions were delivered.`] : [];
  for (const { kind, name } of mentions.slice(0, MAX_MENTIONS)) {
    const id = findAgent(team, name)?.id;
    if (!id || !canAnswer(team, id))
      notes.push(`Nobody got the mention of "${name}": it is ${id ? 'archived' : 'no agent'}.`);
    else if (kind === 'agent' || !here.members.includes(id)) {
      const target = addressOf(team, id, kind === 'agent');
      const { text, attachments } = letter;
      startConversation(draft, target);
      post(draft, { id: newLetterId(), from: 'user', to: target.id, via: here.id, text, attachments });
      notes.push(`${id} got this message too, and answers in ${target.id}.`);
    }
  }
  return notes;
}
