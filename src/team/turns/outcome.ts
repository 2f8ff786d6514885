import type { Draft } from '../../engine/changes/change.ts';
import { isQuiet } from '../background/initiative.ts';
import { tellUser } from '../background/tell-user.ts';
import { passOn, reportFailure } from '../colleagues/replies.ts';
import { conversationOf } from '../conversations/address.ts';
import { addToDialog, lastMessages } from '../conversations/dialog.ts';
import type { Message } from '../conversations/transcript.ts';
import { conversationFolder } from '../layout.ts';
import { messageFrom } from './delivery.ts';
import type { Runs } from './runs.ts';
import type { TurnContext } from './tool.ts';

const LOOKED_BACK = 50;

export interface Outcome {
  /** The messages that the turn claimed. */
  keys: string[];
  notes: string[];
  reply: Omit<Message, 'role' | 'at'>;
  failure: string | undefined;
  /** A checkout came in between, and may have discarded the message. */
  wasPaused: boolean;
}

/** Ends a turn in one change: its transcript, its runs, and word to those who wait for it. */
export async function recordOutcome(
  draft: Draft,
  runs: Runs,
  context: TurnContext,
  outcome: Outcome,
): Promise<void> {
  const { team, conversation, cause } = context;
  const { name: agent, turn } = context.author;
  const { reply, failure } = outcome;
  // One that was deleted meanwhile stays deleted.
  const exists = draft.isFolder(conversationFolder(conversation.id)) || conversationOf(team, conversation.id);
  const add = (message: Omit<Message, 'at'>) =>
    exists && addToDialog(team, draft, conversation.id, { ...message, turn });
  if (outcome.wasPaused && !cause.shown) {
    const recent = await lastMessages(team, conversation.id, LOOKED_BACK);
    if (!recent.some(({ id }) => id === cause.id)) await add(messageFrom(cause));
  }
  for (const text of outcome.notes) await add({ role: 'note', text });
  const read = reply.read || (cause.background && isQuiet(reply.text)) || undefined;
  if (reply.text) await add({ role: 'agent', agent, ...reply, read });
  else if (reply.remembered)
    await add({
      role: 'note',
      text: `${agent} changed the memory.`,
      remembered: reply.remembered,
      private: reply.private,
      read,
    });
  const whose = conversation.kind === 'group' ? `The turn of ${agent}` : 'This turn';
  if (failure) await add({ role: 'note', text: `${whose} did not finish. ${failure}` });
  if (failure) reportFailure(draft, cause, agent, failure);
  else passOn(draft, context, reply.text);
  if (exists) await tellUser(draft, context, reply.text, failure);
  const { inputTokens, outputTokens } = reply;
  for (const key of outcome.keys)
    await runs.record(draft, {
      key,
      turn,
      agent,
      conversation: conversation.id,
      state: failure ? 'failed' : 'done',
      ...(key === cause.id && { inputTokens, outputTokens }),
    });
}
