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
  })
  .describe('Something that the user should see. The body is the message.');

export const inbox = defineCollection({
  glob: 'inbox/*.md',
  schema: Note,
  search: { title: 2, file: 2, body: 1 },
  lenient: ['kind', 'title', 'file', 'author', 'created', 'device', 'kept', 'copy'],
});

export type Note = ItemOf<typeof inbox>;
