import type { Command } from 'commander';
import { CREWFOLD } from '../tasks/dialect.ts';
import { runningCommands } from '../tasks/running.ts';
import { trackingCommands } from '../tasks/tracking.ts';

export function taskCommands(program: Command): void {
  program.commandsGroup('Work that goes on without you:');
  const task = program.command('task').description('run work in a folder, and follow it to its end');
  runningCommands(task, CREWFOLD);
  trackingCommands(task, CREWFOLD);
}
