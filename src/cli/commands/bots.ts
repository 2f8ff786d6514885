import type { Command } from 'commander';
import { CrewfoldError } from '../../engine/errors.ts';
import type { ResultOf } from '../../hub/actions/actions.ts';
import type { Operated } from '../../hub/actions/team.ts';
import { Door } from '../door.ts';
import { tell } from '../terminal.ts';
import { profileFrom, withProfile, withUnset } from './profile-options.ts';

const SUCCESSOR = ['--successor <id>', 'the bot that becomes the main one, if this one is'] as const;

const SIMPLE: [verb: string, description: string, outcome: string][] = [
  ['promote', 'give an agent a seat', 'has a seat'],
  ['unseat', "free a bot's seat; it stays an agent, and keeps its notes and dialog", 'has no seat'],
  ['pin', 'list a bot right after the main one', 'is pinned'],
  ['unpin', 'list a bot among the others again', 'is not pinned'],
  ['main', 'make a bot the main one', 'is the main bot'],
  ['archive', 'put an agent to sleep, and keep all that it has', 'is archived'],
  ['restore', 'bring an agent back from the archive', 'is awake'],
];

export function undoHint(commit: string | null, operation?: string, id?: string): string {
  const ref = commit?.slice(0, 10);
  if (!ref) return '';
  if (operation !== 'bots/delete') return ` To reverse it: crewfold undo ${ref}`;
  // An undo leaves records alone.
  return `\n\`crewfold undo ${ref}\` brings back its definition, notes and schedules, and \`crewfold restore conversations/${id} --at ${ref}~1\` its dialog. \`crewfold show ${ref}\` lists its tasks and inbox notes, which \`restore\` brings back in the same way.`;
}

export async function operate(
  command: Command,
  route: string,
  input: Record<string, unknown>,
  outcome: (id: string) => string,
): Promise<void> {
  const door = new Door(command);
  const result = await door.post<Operated>(route, input);
  if (!door.json) for (const warning of result.warnings) tell(warning);
  door.show(result, ({ id, commit }) => outcome(id) + undoHint(commit, route, id));
}

export function botCommands(program: Command): void {
  const bot = program
    .command('bot')
    .description('add, change, seat, archive and delete bots and other agents');

  withProfile(bot.command('add').description('add a bot').argument('<name...>', 'in any language'))
    .option('--handle <id>', 'its id, which never changes (default: made from the name)')
    .addHelpText('after', '\nExample:\n  crewfold bot add Cook --description "Plans the meals." --emoji 🍳')
    .action((name: string[], options, command) =>
      operate(
        command,
        'bots/add',
        { name: name.join(' '), ...profileFrom(options) },
        (id) => `Added ${id}. Talk to it with \`crewfold chat ${id}\`.`,
      ),
    );

  bot
    .command('new')
    .description('open a chat in which the main bot sets up a new one with you')
    .action(async (_options, command) => {
      const door = new Door(command);
      const chat = await door.post<ResultOf<'newBot'>>('bots/new');
      door.show(chat, ({ conversation }) => conversation);
      if (!door.json) tell(`${chat.question}\nAnswer in \`crewfold chat ${chat.conversation}\`.`);
    });

  withUnset(
    withProfile(
      bot
        .command('edit')
        .description("change an agent's definition")
        .argument('<id>')
        .option('--name <name>', 'what it is called'),
    ),
  ).action((id: string, options, command) =>
    operate(command, 'bots/edit', { id, ...profileFrom(options) }, (it) => `Saved ${it}.`),
  );

  for (const [verb, description, outcome] of SIMPLE) {
    const simple = bot.command(verb).description(description).argument('<id>');
    if (verb === 'archive') simple.option(...SUCCESSOR);
    simple.action((id: string, options, command) =>
      operate(command, `bots/${verb}`, { id, ...options }, (it) => `${it} ${outcome}.`),
    );
  }

  bot
    .command('delete')
    .description('delete an agent with its notes, dialog, schedules and tasks; memory stays')
    .argument('<id>')
    .option('--yes', 'really delete it')
    .option(...SUCCESSOR)
    .action((id: string, { yes, successor }, command) => {
      const message =
        `This deletes ${id} with its notes, dialog, schedules and tasks. Add --yes to do it, ` +
        `or keep all that with \`crewfold bot archive ${id}\`.`;
      if (!yes) throw new CrewfoldError('usage', 'needs-yes', message);
      return operate(command, 'bots/delete', { id, successor }, (it) => `Deleted ${it}.`);
    });
}
