import { z } from 'zod';
import { defineOperation } from '../bots/operation.ts';
import { leaveCard } from '../cards/request.ts';
import { addressOf, conversationOf, startConversation } from '../conversations/address.ts';
import { HUB, newLetterId, post } from '../conversations/letter.ts';
import { defineTool } from '../turns/tool.ts';
import { isHeldBack } from './initiative.ts';

const Proposal = z.strictObject({
  title: z.string().trim().min(1).max(200).describe('What you would do, in a few words.'),
  plan: z.string().trim().min(1).max(8000).describe('Exactly what you would do, where, and why.'),
});

/** Only a card leads here. The turn that it starts is no background run, since the user asked for it. */
export const goAhead = defineOperation({
  name: 'proposals/accept',
  summary: 'Have an agent carry out what it proposed in a background run.',
  input: Proposal.extend({ agent: z.string(), outside: z.boolean().optional() }),
  title: ({ title }) => title,
  clearance: (_team, asker, { agent }) => (agent === asker.id ? 'self' : 'main'),
  async apply({ team, draft, conversation: id = '' }, { agent, title, plan, outside }) {
    const conversation = conversationOf(team, id) ?? addressOf(team, agent);
    const text = `The user said yes to your proposal "${title}". Do this now, and nothing more:\n\n${plan}`;
    startConversation(draft, conversation);
    post(draft, { id: newLetterId(), from: HUB, to: conversation.id, member: agent, outside, text });
    return agent;
  },
});

export const propose = defineTool({
  name: 'propose',
  aliases: [],
  description:
    'Ask for something that you may not do unasked. The user gets a card, and on a yes you are woken to do it.',
  input: Proposal,
  isHarmless: true,
  isInnate: true,
  isFor: ({ agent, cause }) => isHeldBack(agent, cause),
  run(input, turn) {
    const { team, agent, author, cause } = turn;
    const outside = turn.hasReadOutside() || undefined;
    const body = [
      `${agent.id} proposes this after ${cause.background}${outside ? ', having read outside content' : ''}:`,
      input.plan.replace(/^/gm, '> '),
    ];
    return team.queue.change({ author }, (draft) =>
      leaveCard({ team, draft }, turn, goAhead, { ...input, agent: agent.id, outside }, body),
    );
  },
});
