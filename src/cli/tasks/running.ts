import { type Command, Option } from 'commander';
import { print, tell } from '../terminal.ts';
import { awaitTask } from './await-task.ts';
import type { Dialect } from './dialect.ts';
import { resultPath, withPath } from './lines.ts';
import { folderOf, ownerOption, promptOf, timeoutOption, withPrompt } from './typed.ts';

const NO_OWNER =
  'Warning: this task has no owner, so no agent is told when it ends. Give --owner <id>, or set PI_TASK_OWNER.';

/** The commands that start a round of a task, and wait for its end. */
export function runningCommands(parent: Command, dialect: Dialect): void {
  const waiting = (name: string, description: string, timeout: string) =>
    parent
      .command(name)
      .description(description)
      .addOption(timeoutOption(timeout))
      .option('--verbose', 'show its events on standard error')
      .addHelpText('after', '\nExit codes: 0 done, 1 failed, 2 wrong usage, 124 timed out, 130 cancelled.');

  async function follow(command: Command, verb: 'run' | 'reply' | 'retry', input: object, warning?: string) {
    const door = await dialect.open(command);
    const { timeout, verbose } = command.opts();
    const started = (id: string) => {
      print(`TASK ${id}`);
      if (warning) tell(warning);
    };
    const ended = await awaitTask(door, verb, { ...input, timeout }, { started, verbose });
    if (ended.error) tell(ended.error);
    door.show(withPath(door, ended), () => `STATE ${ended.state}\nRESULT ${resultPath(door, ended)}`);
  }

  const run = waiting('run', 'start a task and wait for its end; Ctrl+C cancels it', 'an hour');
  withPrompt(run.argument('<dir>', 'the working folder, outside which it changes nothing'))
    .option('--session <name>', 'a name for this line of work; a later task of that name continues it')
    .addOption(ownerOption('who gets the result (default: $PI_TASK_OWNER)'))
    .option('--title <words>', 'what to list it by')
    .option('--agent <id>', 'the agent that does the work')
    .option('--machine <name>', 'a paired machine to do it on; <dir> is then a path there')
    .option('--brain <brain>', 'the brain to do it with')
    .option('--model <model>', 'an exact model; on Pi, provider/model')
    .option('--thinking <level>', 'an exact effort, such as off, low, medium or high')
    .addOption(new Option('--effort <level>').hideHelp())
    .option('--no-write', 'only read: change no file and run no command')
    .option('--no-web', 'fetch no page and search for nothing')
    .option('--network', 'let its commands reach the network without asking')
    .action(async (dir: string, words: string[], options, command) => {
      const {
        owner = process.env.PI_TASK_OWNER?.trim(),
        thinking,
        effort = thinking,
        verbose: _,
        ...rest
      } = options;
      const isElsewhere = options.machine || options.brain?.includes('@');
      const request = {
        ...dialect.complete({ ...rest, effort }),
        dir: isElsewhere && dir.startsWith('~') ? dir : folderOf(dir),
        owner: owner || undefined,
      };
      await follow(
        command,
        'run',
        { ...request, prompt: await promptOf(words) },
        owner ? undefined : NO_OWNER,
      );
    });

  const reply = waiting(
    'reply',
    'follow up on an ended task, in its dialog and folder, and wait',
    'as before',
  );
  withPrompt(reply.argument('<id>')).action(async (id: string, words: string[], _options, command) =>
    follow(command, 'reply', { id, prompt: await promptOf(words) }),
  );

  waiting('retry', "run a task's last prompt again, and wait", 'as before')
    .argument('<id>')
    .action((id: string, _options, command) => follow(command, 'retry', { id }));
}
