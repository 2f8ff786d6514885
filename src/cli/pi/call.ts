import type { Command } from 'commander';
import { newProgram } from '../program.ts';
import { awaitTask } from '../tasks/await-task.ts';
import { withPath } from '../tasks/lines.ts';
import { folderOf, promptOf, timeoutOption } from '../tasks/typed.ts';
import { tell } from '../terminal.ts';
import { PI } from './dialect.ts';

const TIMEOUT_SECONDS = 300;
const NOT_INSTALLED = 127;

/** What `pi-run` and `pi-call` share. */
export const callProgram = (name: string, description: string, thinking: string): Command =>
  newProgram(name, description)
    .argument('<dir>', 'the working folder, outside which it changes nothing')
    .option('--session <name>', 'a later call with this name continues the dialog')
    .option('--thinking <level>', 'such as off, low, medium or high', thinking)
    .option('--allow-write', 'let it change files and run commands')
    .option('--no-web', 'fetch no page and search for nothing')
    .option('--network', 'let its commands reach the network without asking')
    .addOption(timeoutOption(String(TIMEOUT_SECONDS)))
    .option('--verbose', 'show its events on standard error')
    .addHelpText(
      'after',
      '\nExit codes: 0 done, 1 failed, 2 wrong usage, 124 timed out, 127 no Pi, 130 cancelled.',
    );

/** A task that nobody has to acknowledge. Its last reply is all that goes to standard output. */
export async function call(
  command: Command,
  dir: string,
  words: string[],
  way: { model?: string; write: boolean },
) {
  const { session, thinking: effort, web, network, timeout = TIMEOUT_SECONDS, verbose } = command.opts();
  const request = {
    ...PI.complete({ ...way, session, effort }),
    ...{ dir: folderOf(dir), prompt: await promptOf(words), web, network, timeout, call: true },
  };
  const door = await PI.open(command);
  const ended = await awaitTask(door, 'run', request, { verbose });
  // With the cause, and the reply as far as it got.
  if (ended.error) tell(ended.result || ended.error);
  // A Pi that is signed out has the same code.
  if (ended.error_code === 'no-brain' && ended.error?.includes('"pi" is not installed'))
    process.exitCode = NOT_INSTALLED;
  door.show(withPath(door, ended), ({ error, result }) => (error ? '' : result));
}
