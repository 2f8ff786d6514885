import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { findAgent } from '../agents/definitions.ts';
import { addressOf, startConversation, whyClosed } from '../conversations/address.ts';
import { MAX_MESSAGE_CHARACTERS, post } from '../conversations/letter.ts';
import { defineTool } from '../turns/tool.ts';
import { following } from './chain.ts';

export const askColleague = defineTool({
  name: 'ask_colleague',
  aliases: ['colleagues', 'task', 'agent', 'sendmessage'],
  description:
    'Send a message to a bot, start an agent fresh for one job, or answer a colleague that wrote to you. ' +
    'It returns at once. The outcome comes to you later as a new message, so end your turn and do not ask again.',
  input: z.object({
    to: z.string().describe("A bot's or an agent's id, or the id of a job to go on with."),
    text: z
      .string()
      .trim()
      .min(1)
      .max(MAX_MESSAGE_CHARACTERS)
      .describe('All that it needs; it sees nothing else.'),
    fresh: z.boolean().optional().describe("Start a new job, outside the bot's own dialog."),
    noReply: z.boolean().optional().describe('You need to hear nothing back.'),
  }),
  run({ to, text, fresh, noReply }, turn) {
    const { team, agent, conversation, cause } = turn;
    const name = /^@?<(?:bot|agent):(.+)>$/.exec(to)?.[1] ?? to.replace(/^[@#]/, '');
    const asker =
      !fresh && cause.replyTo?.member === (findAgent(team, name)?.id ?? name) ? cause.replyTo : undefined;
    return team.queue.change({ author: turn.author }, (draft) => {
      if (asker) {
        post(draft, { ...following(turn), ...asker, text });
        draft.batch.onStored(() => turn.wroteTo.add(asker.member));
        return `Your answer is on its way to ${asker.member}.`;
      }
      const target = addressOf(team, name, fresh);
      const refusal =
        whyClosed(team, target) ??
        (target.id === conversation.id ? 'That is this conversation. Just reply.' : undefined) ??
        (['group', 'setup'].includes(target.kind)
          ? `${target.id} is a chat of the user's. Write to one bot.`
          : undefined);
      if (refusal) throw new CrewfoldError('failed', 'not-delivered', refusal);
      startConversation(draft, target);
      const replyTo = noReply ? undefined : { to: conversation.id, member: agent.id };
      post(draft, { ...following(turn), to: target.id, replyTo, text });
      const sent = target.isNew ? `Started the job ${target.id}.` : `Sent to ${target.id}.`;
      return noReply ? sent : `${sent} Its answer will come as a message.`;
    });
  },
});
