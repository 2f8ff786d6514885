import { z } from 'zod';
import { defineCollection, type ItemOf } from '../../engine/views/collection.ts';

export const Channel = z
  .object({
    agent: z.string().trim().describe('The id of the agent that keeps it.'),
    title: z.string().optional().describe('A few words to list it by.'),
  })
  .describe('A feed that an agent keeps. The body is its topic, and the posts are in `channels/<id>/`.');

export const channels = defineCollection({
  glob: 'channels/*.md',
  schema: Channel,
  search: { id: 2, title: 2, body: 1 },
  lenient: ['title'],
});

export type Channel = ItemOf<typeof channels>;
