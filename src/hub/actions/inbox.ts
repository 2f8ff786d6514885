import { z } from 'zod';
import { dismissNotes } from '../../team/inbox/dismiss.ts';
import { markNotes } from '../../team/inbox/mark.ts';
import { Note } from '../../team/inbox/note.ts';
import { findNote, noteFrom } from '../../team/inbox/note-file.ts';
import { restoreNote } from '../../team/inbox/restore.ts';
import { type Action, defineAction } from './action.ts';

export const NoteId = z
  .string('say which note')
  .min(1, 'say which note')
  .describe("A note's id, or enough of its start or of its last part to fit one note.");

const show = defineAction({
  method: 'GET',
  route: 'inbox/show',
  summary: 'Get one note by a part of its id. One that cannot be read has its whole text as `body`.',
  input: z.object({ id: NoteId }),
  output: Note.extend({ id: z.string(), path: z.string(), body: z.string() }),
  async run({ team: { queue, views } }, input) {
    const path = findNote(queue, input.id);
    const { id, text, fields } = noteFrom(path, (await queue.contents([path]))[0]);
    return (fields && views.collection('inbox').get(id)) ?? { id, path, body: text };
  },
});

const restore = defineAction({
  method: 'POST',
  route: 'inbox/restore',
  summary: "Put what a note has set aside into today's file, and remove the note.",
  input: z.strictObject({ id: NoteId }),
  output: z.object({
    id: z.string(),
    path: z.string().describe('Where the file is now.'),
    status: z.enum(['changed', 'added', 'unchanged']),
    replaced: z.string().nullable().describe('A new note with what was replaced, if history lacks it.'),
  }),
  run: (hub, { id }) => restoreNote(hub.team, id),
});

const dismiss = defineAction({
  method: 'POST',
  route: 'inbox/dismiss',
  summary: 'Remove notes, all of them or none.',
  input: z.strictObject({ ids: z.array(NoteId).min(1, 'say which notes') }),
  output: z.object({ dismissed: z.array(z.string()) }),
  run: async (hub, { ids }) => ({ dismissed: await dismissNotes(hub.team, ids) }),
});

const mark = defineAction({
  method: 'POST',
  route: 'inbox/mark',
  summary: 'Mark notes as read or unread, on every device.',
  input: z.strictObject({
    ids: z.array(NoteId).min(1, 'say which notes').optional().describe('By default all.'),
    unread: z.boolean().default(false),
  }),
  output: z.object({ marked: z.array(z.string()).describe('Those that changed.') }),
  run: async ({ team }, { ids, unread }) => ({ marked: await markNotes(team, ids, !unread) }),
});

const named = { show, restore, dismiss, mark };

export const inboxActions: Action[] = Object.values(named);

export type InboxResult<Name extends keyof typeof named> = z.output<(typeof named)[Name]['output']>;
