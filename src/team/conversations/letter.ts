import { z } from 'zod';
import type { Draft } from '../../engine/changes/change.ts';
import { composeMarkdown } from '../../engine/documents/patch.ts';
import { defineCollection, type Finding } from '../../engine/views/collection.ts';
import { DateText } from '../../engine/views/dates.ts';
import { shortId } from '../names.ts';

export const MAX_MESSAGE_CHARACTERS = 100_000;
/** The sender of what the hub itself has to say. */
export const HUB = 'crewfold';

export const Envelope = z
  .object({
    to: z.string().trim().describe('A bot, an agent or a conversation.'),
    member: z.string().optional().describe('In a group, the one who answers.'),
    from: z.string().default('user').describe("`user`, `crewfold` or an agent's id."),
    at: DateText.optional().describe('When it was written. Older messages go first.'),
    attachments: z
      .array(z.string())
      .optional()
      .describe('Paths in the folder. It waits until they are there.'),
    replyTo: z
      .object({ to: z.string().describe('The conversation.'), member: z.string().describe('The agent.') })
      .optional()
      .describe('The conversation and the agent that wait for the outcome.'),
    receipt: z
      .boolean()
      .optional()
      .describe('It holds the last reply of a colleague that did not write back.'),
    shown: z.boolean().optional().describe('It is in the transcript already.'),
    via: z.string().optional().describe('The conversation in which it mentioned its addressee.'),
    outside: z.boolean().optional().describe('Its sender had read outside content.'),
    background: z.string().optional().describe('The schedule or watch that set it off, with no user there.'),
    channel: z.string().optional().describe('The channel that its result is for.'),
    late: z.string().optional().describe('When it was due, if it is late.'),
    task: z.string().optional().describe('The task whose end it reports.'),
    chain: z.string().optional().describe('The message that set off this exchange between agents.'),
    hops: z.int().min(0).optional().describe('How many turns lie between that message and this one.'),
  })
  .describe('A message that has not been delivered yet. The body is its text, and the file name its id.');

/** A message on its way. Its id is the key by which it is answered only once. */
export type Letter = z.output<typeof Envelope> & { id: string; text: string; path?: string };

const fault = (code: string, message: string): Finding[] => [{ severity: 'error', code, message }];

export const outbox = defineCollection({
  glob: 'outbox/*.md',
  schema: Envelope,
  text: 'text',
  search: { text: 1 },
  lenient: ['at'],
  check: ({ text }) => {
    if (text === '') return fault('body-empty', 'the message is empty; write it below the fields');
    if (text.length <= MAX_MESSAGE_CHARACTERS) return [];
    return fault('body-too-long', 'a message can have at most 100,000 characters; attach longer text');
  },
});

export const newLetterId = (): string => `m-${shortId(12)}`;

/** Puts a message in the outbox, from where the host delivers it. */
export function post(draft: Draft, { id, text, path: _, ...envelope }: Letter): void {
  const fields = { ...envelope, at: envelope.at ?? new Date().toISOString() };
  const cut = `${text.slice(0, MAX_MESSAGE_CHARACTERS - 100).toWellFormed()}\n\n[The rest was too long to pass on.]`;
  const body = (text.length > MAX_MESSAGE_CHARACTERS ? cut : text).replaceAll('\0', '\ufffd');
  draft.write(`outbox/${id}.md`, composeMarkdown(fields, `${body}\n`));
}

/** The user first, then the oldest. */
export const inTurn = (a: Letter, b: Letter): number =>
  Number(b.from === 'user') - Number(a.from === 'user') ||
  (Date.parse(a.at ?? '') || 0) - (Date.parse(b.at ?? '') || 0);
