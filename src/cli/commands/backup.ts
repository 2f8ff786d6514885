import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { z } from 'zod';
import type { backup } from '../../hub/actions/backup.ts';
import { Door } from '../door.ts';

type Result = z.output<typeof backup.output>;

export function backupCommands(program: Command): void {
  program.commandsGroup('History:');

  program
    .command('backup')
    .description('push the history to a git remote, never by force')
    .argument('[remote]', "a URL, a path or a git remote's name; default: the last one")
    .option('--every <interval>', 'also push this often while the hub runs, such as 30m, 6h or 1d')
    .option('--off', 'stop the timer')
    .action(async (typed: string | undefined, { every, off }, command) => {
      const door = new Door(command);
      // The hub has another working folder.
      const remote = typed && (typed.startsWith('.') || existsSync(typed)) ? resolve(typed) : typed;
      door.show(await door.post<Result>('backup', { remote, every, off }), (result) =>
        off ? 'Backups run only when you ask.' : describe(result),
      );
    });
}

function describe({ remote, commit, everySeconds }: Result): string {
  const timer = everySeconds ? ' While `crewfold serve` runs, the timer pushes new commits.' : '';
  return `Pushed ${commit?.slice(0, 8)} to ${remote}.${timer}`;
}
