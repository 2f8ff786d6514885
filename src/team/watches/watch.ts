import { z } from 'zod';
import { defineCollection } from '../../engine/views/collection.ts';

export const Watch = z
  .object({
    agent: z.string().trim().describe('The id of the agent that it wakes.'),
    channel: z.string().trim().optional().describe('The channel that the agent posts its result in.'),
  })
  .describe('Starts turns by a condition. The body is the prompt.');

export const watches = defineCollection({ glob: 'watches/*.md', schema: Watch });
