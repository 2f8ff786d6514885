import { z } from 'zod';
import { Envelope } from '../conversations/letter.ts';

/** What the report of a task takes over from the message in whose turn it was started. */
export const Origin = Envelope.pick({ background: true, channel: true, chain: true, replyTo: true })
  .extend({ conversation: z.string().describe('Where its owner is woken.') })
  .describe('Where a bot started it.');
export type Origin = z.infer<typeof Origin>;
