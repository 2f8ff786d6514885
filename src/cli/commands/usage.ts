import type { Command } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { table } from '../terminal.ts';

const HEAD = ['day', 'agent', 'runs', 'tasks', 'background', 'tokens in', 'tokens out'];

const rowOf = (it: ResultOf<'usage'>[number]) =>
  [
    ...[it.date, it.agent ?? '-', it.runs, it.tasks],
    it.budget === null ? it.background : `${it.background} of ${it.budget}`,
    ...[it.inputTokens, it.outputTokens],
  ].map(String);

export function usageCommands(program: Command): void {
  program
    .command('usage')
    .description('show runs and tokens by agent and day')
    .argument('[agent]')
    .option('--days <number>', 'how many days, with today (default: 7)')
    .action(async (agent: string | undefined, { days }, command) => {
      const door = new Door(command);
      door.show(await door.get<ResultOf<'usage'>>('usage', { agent, days }), (rows) =>
        rows.length > 0 ? table([HEAD, ...rows.map(rowOf)]) : 'Nothing has run in that time.',
      );
    });
}
