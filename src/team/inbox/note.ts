import { z } from 'zod';
import { defineCollection, type ItemOf } from '../../engine/views/collection.ts';
import { DateText } from '../../engine/views/dates.ts';

export const Note = z
  .object({
    kind: z.string().optional().describe('What sort of note it is, such as `overlap`.'),
    title: z.string().optional().describe('A few words to list it by.'),
    file: z.string().optional().describe('The path of the file that it is about.'),
    author: z.string().optional().describe("Whose words it holds: `user`, or an agent's id."),
    created: DateText.optional().describe('When it was left.'),
    device: z.string().optional().describe('The device that those words came from.'),
    kept: z.string().optional().describe("The git hash of the file's content when the note was left."),
    copy: z
      .string()
      .optional()
      .describe('The whole other version, in `inbox/<id>/`, if the body has no diff.'),
    read: z.boolean().optional().describe('Whether you have marked it as read, on any device.'),
    source: z.string().optional().describe('The schedule, watch or task that it comes from.'),
    late: z.string().optional().describe('When it was due, if it came late.'),
    outside: z.boolean().optional().describe('Its author had read outside content.'),
    request: z.string().optional().describe('The id for `crewfold approve`.'),
    answer: z.boolean().optional().describe('Your answer to a card.'),
    changes: z
      .record(z.string(), z.unknown())
      .optional()
      .describe('What a yes changes on the way, such as `color`.'),
    outcome: z
      .enum(['done', 'declined', 'refused', 'replaced'])
      .optional()
      .describe('What became of a card. Set by the host.'),
    why: z.string().optional().describe('Why a card was refused.'),
    operation: z.string().optional().describe('What a card asks for, such as `bots/add`.'),
    input: z.record(z.string(), z.unknown()).optional().describe("That operation's input."),
    basis: z.string().optional().describe('A hash of what the card counts on to be unchanged.'),
    conversation: z.string().optional().describe('Where it was written, and where an answer goes.'),
  })
  .describe('Something that the user should see. The body is the message.');

export const inbox = defineCollection({
  glob: 'inbox/*.md',
  schema: Note,
  search: { title: 2, file: 2, body: 1 },
  lenient: [
    'kind',
    'title',
    'file',
    'author',
    'created',
    'device',
    'kept',
    'copy',
    'answer',
    'read',
    'source',
    'late',
    'request',
  ],
});

export type Note = ItemOf<typeof inbox>;
