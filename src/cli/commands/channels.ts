import type { Command } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import type { Operated } from '../../hub/actions/team.ts';
import { Door } from '../door.ts';
import { table } from '../terminal.ts';
import { messagesAsText } from './conversations.ts';

export function channelCommands(program: Command): void {
  const channel = program.command('channel').description('read and set up the feeds that agents keep');

  channel
    .command('list', { isDefault: true })
    .description('list the channels')
    .action(async (_options, command) => {
      const door = new Door(command);
      door.show(
        await door.get<ResultOf<'channelOverview'>>('feeds'),
        (all) =>
          table(
            all.map((it) => [it.id, it.agent, it.unread ? `${it.unread} unread` : '', it.last?.text ?? '']),
          ) || 'There is no channel. Start one with `crewfold channel add`.',
      );
    });

  channel
    .command('add')
    .description('start a channel')
    .argument('<agent>', 'who keeps it')
    .argument('<title>')
    .argument('<topic>', 'what belongs in it')
    .option('--cron <line>', 'when to look for news, as in "0 8 * * *"')
    .action(async (agent: string, title: string, topic: string, options, command) => {
      const door = new Door(command);
      const added = await door.post<Operated>('channels/add', { agent, title, topic, ...options });
      door.show(added, ({ id }) => `Added channels/${id}.md.`);
    });

  channel
    .command('show')
    .description('print the latest posts')
    .argument('<channel>')
    .option('--limit <number>', 'how many (default: 20)')
    .action(async (name: string, { limit }, command) => {
      const door = new Door(command);
      const posts = await door.get<ResultOf<'channelPosts'>>('feeds/posts', { channel: name, limit });
      door.show(posts, () => messagesAsText(posts) || 'It has no post yet.');
    });

  channel
    .command('mark')
    .description('mark it as read, on every device')
    .argument('<channel>')
    .option('--unread', 'as unread instead')
    .action(async (name: string, { unread }, command) => {
      const door = new Door(command);
      const marked = await door.post<ResultOf<'markChannel'>>('feeds/mark', { channel: name, unread });
      door.show(marked, () => `${marked.channel} is ${marked.unread ? 'unread' : 'read'}.`);
    });

  channel
    .command('remove')
    .description('remove it, and the schedules and watches that fill it; its posts stay')
    .argument('<channel>')
    .action(async (name: string, _options, command) => {
      const door = new Door(command);
      door.show(await door.post<Operated>('channels/remove', { channel: name }), ({ id, commit }) =>
        commit ? `Removed ${id}. \`crewfold undo ${commit.slice(0, 10)}\` brings it back.` : `Removed ${id}.`,
      );
    });
}
