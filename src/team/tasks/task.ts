import { z } from 'zod';
import { defineCollection, type ItemOf } from '../../engine/views/collection.ts';
import { DateText } from '../../engine/views/dates.ts';

export const Task = z
  .object({
    state: z
      .enum(['queued', 'running', 'done', 'failed', 'cancelled', 'interrupted'])
      .describe('Where the task stands. A timeout is `failed`.'),
    title: z.string().optional().describe('A few words to list it by.'),
    owner: z.string().trim().optional().describe('The agent that gets its result.'),
    created: DateText.optional().describe('When it was asked for.'),
  })
  .describe("The status of one piece of delegated work. The task's other files lie beside it.");

export const tasks = defineCollection({
  glob: 'tasks/*/status.json',
  schema: Task,
  search: { id: 2, title: 2, owner: 1, state: 1 },
  lenient: ['title', 'created'],
});

export type Task = ItemOf<typeof tasks>;
