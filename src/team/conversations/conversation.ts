import { z } from 'zod';
import { defineCollection } from '../../engine/views/collection.ts';
import { DateText } from '../../engine/views/dates.ts';

export const ConversationFile = z
  .object({
    kind: z
      .enum(['group', 'job', 'setup'])
      .describe('A group chat, one job of an agent that was started fresh, or the set-up of a new bot.'),
    members: z.array(z.string()).describe('The ids of the agents that answer in it.'),
    title: z.string().optional().describe('A few words to list it by.'),
    purpose: z.string().optional().describe("Added to its members' instructions here."),
    created: DateText.optional().describe('When it began.'),
  })
  .describe("Who takes part in a conversation. A bot's own dialog needs no such file.");

export const conversations = defineCollection({
  glob: 'conversations/*/conversation.json',
  schema: ConversationFile,
  search: { id: 2, title: 2 },
  lenient: ['title', 'created'],
});
