#!/usr/bin/env node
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
import { memoryCommands } from './commands/memory.ts';
import { scheduleCommands } from './commands/schedules.ts';
import { taskCommands } from './commands/tasks.ts';
import { teamCommands } from './commands/team.ts';
import { turnCommands } from './commands/turns.ts';
import { vaultCommands } from './commands/vault.ts';
import { watchCommands } from './commands/watches.ts';
import { newProgram, runProgram } from './program.ts';

const program = newProgram(
  'crewfold',
  'A team of AI agents that lives in a folder of plain files.',
).addHelpText('after', '\nExit codes: 0 done, 1 failed, 2 wrong usage.');

for (const addTo of [
  hubCommands,
  fileCommands,
  inboxCommands,
  turnCommands,
  conversationCommands,
  teamCommands,
  memoryCommands,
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

await runProgram(program);
