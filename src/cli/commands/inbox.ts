import type { Command } from 'commander';
import { CrewfoldError } from '../../engine/errors.ts';
import type { InboxResult } from '../../hub/actions/inbox.ts';
import { Door } from '../door.ts';
import { streamReply } from '../reply.ts';
import { counted, table } from '../terminal.ts';

type Note = InboxResult<'show'>;

const ID = 'from `crewfold inbox`; its start, or that of its last part, is enough';
const FIELDS = ['id', 'kind', 'title', 'file', 'author', 'device', 'source', 'created', 'late'] as const;
const OUTCOMES: Record<InboxResult<'restore'>['status'], (path: string) => string> = {
  changed: (path) => `Restored into ${path}.`,
  added: (path) => `Restored ${path}, which had been deleted.`,
  unchanged: (path) => `${path} already has this, so only the note was removed.`,
};

export function inboxCommands(program: Command): void {
  const inbox = program.command('inbox').description('read results, proposals, questions and warnings');

  inbox
    .command('list', { isDefault: true })
    .description('list the notes, oldest first; a * marks the unread ones')
    .option('--unread', 'only those')
    .action(async ({ unread }, command) => {
      const door = new Door(command);
      const notes = (await door.get<Note[]>('inbox')).filter((note) => !unread || isUnread(note));
      const inOrder = notes.toSorted(
        (a, b) => Date.parse(a.created ?? '') - Date.parse(b.created ?? '') || 0,
      );
      door.show(
        notes,
        () => table(inOrder.map(rowOf)) || (unread ? 'Nothing is unread.' : 'The inbox is empty.'),
      );
    });

  inbox
    .command('show')
    .description('show a note')
    .argument('<id>', ID)
    .action(async (id: string, _options, command) => {
      const door = new Door(command);
      door.show(await door.get<Note>('inbox/show', { id }), (note) => {
        const rows = FIELDS.flatMap((field) => (note[field] ? [[field, String(note[field])]] : []));
        return `${table(rows)}\n\n${note.body}`;
      });
    });

  inbox
    .command('mark')
    .description('mark notes as read, on every device')
    .argument('[id...]', 'by default all')
    .option('--unread', 'as unread instead')
    .action(async (ids: string[], { unread }, command) => {
      const door = new Door(command);
      door.show(
        await door.post<InboxResult<'mark'>>('inbox/mark', { ids: ids.length > 0 ? ids : undefined, unread }),
        ({ marked }) => `Marked ${counted(marked.length, 'note')} as ${unread ? 'unread' : 'read'}.`,
      );
    });

  inbox
    .command('reply')
    .description('answer the agent that left a note, and mark it as read')
    .argument('<id>', ID)
    .argument('<text>')
    .action(async (typed: string, text: string, _options, command) => {
      const door = new Door(command);
      const { id, path, title, conversation } = await door.get<Note>('inbox/show', { id: typed });
      if (!conversation)
        throw new CrewfoldError(
          'failed',
          'no-conversation',
          `No agent left the note ${id}, so nobody waits for an answer.`,
        );
      await streamReply(door, 'say', {
        agent: conversation,
        text: `On your note "${title}" (${path}):\n\n${text}`,
      });
      await door.post('inbox/mark', { ids: [id] });
    });

  inbox
    .command('restore')
    .description('put what a note has set aside into its file, and keep the edits made since')
    .argument('<id>', ID)
    .action(async (id: string, _options, command) => {
      const door = new Door(command);
      door.show(
        await door.post<InboxResult<'restore'>>('inbox/restore', { id }),
        ({ path, status, replaced }) =>
          OUTCOMES[status](path) + (replaced ? ` What it replaced is in the note ${replaced}.` : ''),
      );
    });

  inbox
    .command('dismiss')
    .description('remove notes, and leave their files as they are')
    .argument('<id...>', ID)
    .action(async (ids: string[], _options, command) => {
      const door = new Door(command);
      door.show(
        await door.post<InboxResult<'dismiss'>>('inbox/dismiss', { ids }),
        ({ dismissed }) => `Dismissed ${counted(dismissed.length, 'note')}.`,
      );
    });
}

const isUnread = ({ read, outcome }: Note) => !read && !outcome;

function rowOf(note: Note): string[] {
  const { id, author = '', late, outcome = late && 'late', title, file, body } = note;
  return [id, isUnread(note) ? '*' : '', author, `${outcome ? `(${outcome}) ` : ''}${title ?? file ?? body}`];
}
