import { text as readAll } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { attachAll, streamReply } from '../reply.ts';
import { counted, table, tell } from '../terminal.ts';

function messageCommand(program: Command, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument('<to>', 'a bot, an agent or a conversation')
    .argument('<text...>', 'the message, or - to read it from standard input')
    .option('--attach <file>', 'send a file with it; may be repeated', (file, files: string[] = []) => [
      ...files,
      file,
    ])
    .showHelpAfterError('Put -- before a message that starts with a dash. Add --help to see more.')
    .option('--fresh', "start a job, outside the bot's own dialog")
    .option('--id <id>', 'an id of your own; a message with that id runs only once');
}

async function messageOf(door: Door, agent: string, words: string[], command: Command) {
  const { attach = [], fresh, id } = command.opts();
  const text = words.join(' ') === '-' ? await readAll(process.stdin) : words.join(' ');
  return { agent, text, fresh, id, attachments: await attachAll(door, agent, attach) };
}

export function turnCommands(program: Command): void {
  program.commandsGroup('Talking:');

  program
    .command('chat')
    .description('talk in the terminal; /help lists what you can do there')
    .argument('[to]', 'a bot, an agent or a conversation (default: the main bot)')
    .action(async (to: string | undefined, _options, command) => {
      await (await import('../chat/chat.ts')).chat(new Door(command), to);
    });

  messageCommand(program, 'say', 'send a message; the reply streams, and Ctrl+C stops it').action(
    async (agent: string, words: string[], _options, command) => {
      const door = new Door(command);
      await streamReply(door, 'say', await messageOf(door, agent, words, command));
    },
  );

  messageCommand(program, 'send', 'put a message in the outbox, and do not wait').action(
    async (agent: string, words: string[], _options, command) => {
      const door = new Door(command);
      const sent = await door.post<ResultOf<'send'>>('send', await messageOf(door, agent, words, command));
      door.show(
        sent,
        ({ id, conversation }) => `Sent ${id} to ${conversation}. The host's hub answers it when it can.`,
      );
    },
  );

  program
    .command('outbox')
    .description('list the messages that are undelivered')
    .action(async (_options, command) => {
      const door = new Door(command);
      const letters = await door.get<ResultOf<'outbox'>>('outbox');
      const rows = letters.map((it) => [it.id, `${it.from} to ${it.to}`, it.problem ?? it.text]);
      const faults = (await door.get<ResultOf<'check'>>('check')).filter(({ path }) =>
        path.startsWith('outbox/'),
      );
      for (const { path, message } of faults) tell(`${path}: ${message}`);
      door.show(letters, () => table(rows) || 'Nothing is waiting.');
    });

  program
    .command('withdraw')
    .description('take back an undelivered message')
    .argument('<id>', 'from `crewfold outbox`')
    .action(async (id: string, _options, command) => {
      const door = new Door(command);
      const taken = await door.post<ResultOf<'withdraw'>>('withdraw', { id });
      if (taken.unsure)
        tell('The host cannot be reached. If it had the message already, it may have answered.');
      door.show(taken, ({ text }) => `Withdrawn:\n${text}`);
    });

  program
    .command('stop')
    .description('stop running turns; what they did so far is kept')
    .argument('[name]', 'an agent, a conversation or a turn (default: all)')
    .action(async (agent: string | undefined, _options, command) => {
      const door = new Door(command);
      door.show(await door.post<ResultOf<'stop'>>('stop', { agent }), ({ stopped }) =>
        stopped.length > 0 ? `Stopped ${counted(stopped.length, 'turn')}.` : 'No such turn is running.',
      );
    });

  program
    .command('unanswered')
    .description('list the messages whose turn failed, was interrupted or never ran')
    .action(async (_options, command) => {
      const door = new Door(command);
      const runs = await door.get<ResultOf<'unanswered'>>('unanswered');
      const rows = runs.map((it) => [it.key, it.state, it.conversation ?? '', it.at ?? '']);
      door.show(runs, () => table(rows) || 'Everything has been answered.');
    });

  program
    .command('retry')
    .description('have an unanswered message taken up')
    .argument('<id>', 'from `crewfold unanswered`, or its turn')
    .action((ref: string, _options, command) => streamReply(new Door(command), 'retry', { ref }));

  program
    .command('prompt')
    .description("show what an agent's next turn would send; no model is called")
    .argument('<agent>')
    .argument('[message]', 'your next message, to see which facts it recalls')
    .option('--in <conversation>', 'a conversation other than its own dialog')
    .action(async (agent: string, message: string | undefined, options, command) => {
      const door = new Door(command);
      const prompt = await door.get<ResultOf<'prompt'>>('prompt', { agent, message, in: options.in });
      for (const warning of prompt.warnings) tell(warning);
      door.show(prompt, ({ instructions, messages, tools }) =>
        [
          `=== tools\n${tools.join(', ') || 'none'}`,
          `=== instructions\n${instructions}`,
          ...messages.map(({ role, text }) => `=== ${role}\n${text}`),
        ].join('\n\n'),
      );
    });

  program
    .command('think')
    .description('show or set how an agent thinks; `default` clears a choice')
    .argument('<agent>')
    .addOption(
      new Option('--for <work>', 'the kind of work')
        .choices(['dialog', 'tasks', 'channels', 'schedules'])
        .default('dialog'),
    )
    .addOption(new Option('--mode <mode>', 'how deeply').choices(['auto', 'fast', 'balanced', 'deep']))
    .option('--brain <brain>', 'tried before the others')
    .option('--model <model>', 'an exact model for the first brain')
    .option('--effort <effort>', 'an exact effort, such as low or high')
    .action(async (agent: string, options: Record<string, string>, command) => {
      const door = new Door(command);
      const given = Object.entries(options).map(([key, value]) => [key, value === 'default' ? null : value]);
      door.show(
        await door.post<ResultOf<'thinking'>>('thinking', { agent, ...Object.fromEntries(given) }),
        wayLine,
      );
    });
}

export const wayLine = ({ brain, mode = 'auto', model, effort }: ResultOf<'thinking'>): string =>
  `Mode ${mode}, ${brain ? `on ${brain}` : 'on the first brain that is ready'}${model ? `, model ${model}` : ''}${effort ? `, effort ${effort}` : ''}.`;
