import type { Command } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';

export function tidyCommands(_program: Command, memory: Command): void {
  memory
    .command('tidy')
    .description('merge duplicates, retire contradictions, and pick up what dialogs missed')
    .option('--dry-run', 'ask the model and show the plan, but change nothing')
    .action(async ({ dryRun }, command) => {
      const door = new Door(command);
      // Asking for events lets other commands be answered while the model thinks.
      const report = await door.post<ResultOf<'tidyMemory'>>('memory/tidy', { dryRun }, () => {});
      door.show(report, ({ summary }) => summary);
    });
}
