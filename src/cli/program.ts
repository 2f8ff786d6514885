import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { failureOf } from '../hub/api-client.ts';
import { printJson, tell } from './terminal.ts';

/** What all of the package's commands have in common. */
export const newProgram = (name: string, description: string): Command =>
  new Command(name)
    .description(description)
    .option('--data <folder>', 'the data folder (default: $CREWFOLD_DATA, or the usual place)')
    .option('--json', 'print the result as JSON')
    // No `-V`, which would match the start of a prompt such as "-Verify the links".
    .version(manifest.version, '--version')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride();

export async function runProgram(program: Command): Promise<void> {
  // A reader that has seen enough, such as `head`, is no failure.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    await program.parseAsync();
  } catch (thrown) {
    if (thrown instanceof CommanderError) process.exitCode = thrown.exitCode === 0 ? 0 : 2;
    else {
      const error = failureOf(thrown);
      if (program.opts().json) printJson({ error });
      tell(error.message);
      process.exitCode ??= error.kind === 'usage' ? 2 : 1;
    }
  }
}
