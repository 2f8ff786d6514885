import type { Command } from 'commander';
import type { InboxResult } from '../../hub/actions/inbox.ts';
import { Door } from '../door.ts';
import { counted, table } from '../terminal.ts';

type Note = InboxResult<'show'>;

const ID = 'from `crewfold inbox`; its start, or that of its last part, is enough';
const FIELDS = ['id', 'kind', 'title', 'file', 'author', 'device', 'created'] as const;
const OUTCOMES: Record<InboxResult<'restore'>['status'], (path: string) => string> = {
  changed: (path) => `Restored into ${path}.`,
  added: (path) => `Restored ${path}, which had been deleted.`,
  unchanged: (path) => `${path} already has this, so only the note was removed.`,
};

export function inboxCommands(program: Command): void {
  const inbox = program.command('inbox').description('list, show, restore and dismiss notes left for you');

  inbox
    .command('list', { isDefault: true })
    .description('list the notes')
    .action(async (_options, command) => {
      const door = new Door(command);
      door.show(await door.get<Note[]>('inbox'), (notes) => table(notes.map(rowOf)) || 'The inbox is empty.');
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

const rowOf = ({ id, author = '', outcome, title, file, body }: Note) => [
  id,
  author,
  `${outcome ? `(${outcome}) ` : ''}${title ?? file ?? body}`,
];
