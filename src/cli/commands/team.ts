import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { counted } from '../terminal.ts';
import { botCommands, operate, undoHint } from './bots.ts';
import { cardCommands } from './cards.ts';
import { channelCommands } from './channels.ts';
import { usageCommands } from './usage.ts';

export function teamCommands(program: Command): void {
  channelCommands(program);
  usageCommands(program);
  program.commandsGroup('Team:');
  botCommands(program);
  cardCommands(program);

  const skill = program.command('skill').description('say who has a skill');

  skill
    .command('give')
    .description('keep a skill for these agents alone')
    .argument('<skill>')
    .argument('<agent...>')
    .action((name: string, agents: string[], _options, command) =>
      operate(
        command,
        'skills/give',
        { skill: name, agents },
        (id) => `${id} belongs to ${agents.join(', ')}.`,
      ),
    );

  skill
    .command('share')
    .description('return a skill to the whole team')
    .argument('<skill>')
    .action((name: string, _options, command) =>
      operate(command, 'skills/share', { skill: name }, (id) => `${id} belongs to the whole team.`),
    );

  program
    .command('import')
    .description("copy a .claude folder's agents and skills; nothing is replaced")
    .argument('<folder>', 'a .claude folder, or the project that has one')
    .option('--dry-run', 'only say what would be imported')
    .action(async (folder: string, { dryRun }, command) => {
      const door = new Door(command);
      const result = await door.post<ResultOf<'importAgents'>>('import', { folder: resolve(folder), dryRun });
      door.show(result, () => reportOf(result, dryRun));
    });
}

function reportOf({ agents, skills, skipped, commit }: ResultOf<'importAgents'>, dryRun: boolean): string {
  const entries = [...agents, ...skills];
  const fresh = (some: typeof entries) => some.filter(({ status }) => status !== 'same').length;
  const same = entries.length - fresh(entries);
  return [
    ...entries.flatMap(({ from, id, status }) =>
      status === 'renamed' ? `${from} gets the id ${id}, since its own is taken.` : [],
    ),
    ...entries.flatMap(({ error }) => (error ? `Needs fixing: ${error}` : [])),
    ...entries.flatMap(({ held = [] }) =>
      held.map(
        (path) =>
          `${path} seems to have a secret, so it ${dryRun ? 'would be' : 'is'} held: neither synced nor committed ` +
          'until you run `crewfold vault move` or `crewfold vault allow` on it.',
      ),
    ),
    ...skipped.map(({ from, reason }) => `Skipped ${from}. ${reason}`),
    `${dryRun ? 'Would import' : 'Imported'} ${counted(fresh(agents), 'agent')} and ${counted(fresh(skills), 'skill')}` +
      `${same > 0 ? `; ${same} more ${same === 1 ? 'is' : 'are'} here already` : ''}.${undoHint(commit)}`,
  ].join('\n');
}
