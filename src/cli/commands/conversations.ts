import type { Command } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { rememberedLine } from '../../team/memory/remembered-line.ts';
import { Door } from '../door.ts';
import { table } from '../terminal.ts';

type Message = ResultOf<'messages'>[number];

export const speakerOf = ({ role, agent }: Message): string =>
  role === 'user' ? 'You' : role === 'note' ? 'Crewfold' : (agent ?? 'Agent');

export function badgeOf({ at, late, brain, model, effort }: Message): string {
  const time = Number.isNaN(Date.parse(at)) ? '' : new Date(at).toLocaleString('sv').slice(0, 16);
  return [time, late && 'late', brain, model, effort].filter(Boolean).join(', ');
}

export const bodyOf = ({ text, remembered = [] }: Message): string =>
  [text, ...remembered.map(rememberedLine)].join('\n');

export const messagesAsText = (messages: Message[]): string =>
  messages.map((it) => `${speakerOf(it)} (${badgeOf(it)})\n${bodyOf(it).replace(/^/gm, '  ')}`).join('\n\n');

export function conversationCommands(program: Command): void {
  program
    .command('dialogs')
    .description("list the bots' dialogs and the group chats")
    .option('--all', 'jobs and archived bots too')
    .action(async ({ all }, command) => {
      const door = new Door(command);
      const dialogs = await door.get<ResultOf<'dialogs'>>('dialogs', { all });
      const rows = dialogs.map(({ id, kind, unread, undelivered, working, last }) => [
        id,
        [
          kind !== 'dialog' && kind,
          unread && `${unread} unread`,
          undelivered && `${undelivered} undelivered`,
          working && 'working',
        ]
          .filter(Boolean)
          .join(', '),
        last ? `${speakerOf(last)}: ${last.text}` : '',
      ]);
      door.show(dialogs, () => table(rows));
    });

  program
    .command('messages')
    .description("print a conversation's latest messages")
    .argument('<conversation>')
    .option('--limit <number>', 'how many (default: 20)')
    .action(async (conversation: string, { limit }, command) => {
      const door = new Door(command);
      door.show(await door.get<ResultOf<'messages'>>('messages', { conversation, limit }), messagesAsText);
    });

  program
    .command('mark')
    .description('mark a conversation as read, on every device')
    .argument('<conversation>')
    .option('--unread', 'as unread instead')
    .action(async (conversation: string, { unread }, command) => {
      const door = new Door(command);
      const marked = await door.post<ResultOf<'mark'>>('mark', { conversation, unread });
      door.show(marked, () => `${marked.conversation} is ${marked.unread ? 'unread' : 'read'}.`);
    });

  program
    .command('group')
    .description('start a group chat, or change its members')
    .argument('<title>')
    .argument('<bots...>', 'two or more')
    .action(async (title: string, members: string[], _options, command) => {
      const door = new Door(command);
      const group = await door.post<ResultOf<'group'>>('group', { title, members });
      door.show(
        group,
        ({ id }) => `${id} has ${group.members.join(', ')}. Talk there with \`crewfold chat ${id}\`.`,
      );
    });
}
