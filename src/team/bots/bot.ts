import { z } from 'zod';
import { defineCollection, type ItemOf } from '../../engine/views/collection.ts';

export const EMPTY_INDEX = '# Notes\n';

export const Bot = z
  .object({
    title: z.string().optional().describe('A heading for the index.'),
  })
  .describe("A bot's own index, which it keeps itself. The body is part of every turn's instructions.");

export const bots = defineCollection({
  glob: 'bots/*/AGENTS.md',
  schema: Bot,
  search: { id: 3, title: 3, body: 1 },
  lenient: ['title'],
});

export type Bot = ItemOf<typeof bots>;
