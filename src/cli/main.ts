#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { failureOf } from '../hub/api-client.ts';
import { approvalCommands } from './commands/approvals.ts';
import { backupCommands } from './commands/backup.ts';
import { brainCommands } from './commands/brains.ts';
import { conversationCommands } from './commands/conversations.ts';
import { deviceCommands } from './commands/devices.ts';
import { fileCommands } from './commands/files.ts';
import { historyCommands } from './commands/history.ts';
import { hubCommands } from './commands/hub.ts';
import { inboxCommands } from './commands/inbox.ts';
import { machineCommands } from './commands/machines.ts';
import { scheduleCommands } from './commands/schedules.ts';
import { taskCommands } from './commands/tasks.ts';
import { teamCommands } from './commands/team.ts';
import { turnCommands } from './commands/turns.ts';
import { vaultCommands } from './commands/vault.ts';
import { watchCommands } from './commands/watches.ts';
import { printJson, tell } from './terminal.ts';

const program = new Command('crewfold')
  .description('A team of AI agents that lives in a folder of plain files.')
  .option('--data <folder>', 'the data folder (default: $CREWFOLD_DATA, or the usual place)')
  .option('--json', 'print the result as JSON')
  .version(manifest.version)
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help to see how it is used.')
  .addHelpText('after', '\nExit codes: 0 done, 1 failed, 2 wrong usage.')
  .exitOverride();

for (const addTo of [
  hubCommands,
  fileCommands,
  inboxCommands,
  turnCommands,
  conversationCommands,
  teamCommands,
  taskCommands,
  scheduleCommands,
  watchCommands,
  approvalCommands,
  brainCommands,
  machineCommands,
  vaultCommands,
  historyCommands,
  backupCommands,
  deviceCommands,
]) {
  addTo(program);
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', () => {});

try {
  await program.parseAsync();
} catch (thrown) {
  if (thrown instanceof CommanderError) process.exitCode = thrown.exitCode === 0 ? 0 : 2;
  else {
    const error = failureOf(thrown);
    if (program.opts().json) printJson({ error });
    tell(error.message);
    process.exitCode = error.kind === 'usage' ? 2 : 1;
  }
}
