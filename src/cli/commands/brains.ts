import type { Command } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { table } from '../terminal.ts';

const EXAMPLES = `
Examples:
  crewfold brain add claude --kind anthropic --key-env MY_KEY
  crewfold brain add ollama --kind openai-compatible --url http://localhost:11434 --model qwen3`;

export function brainCommands(program: Command): void {
  const brain = program.command('brain').description('set up the APIs that think for agents');

  brain
    .command('add')
    .description('add a brain to this device, or replace the one of that name')
    .argument('<name>')
    .requiredOption('--kind <kind>', 'anthropic, openai or openai-compatible')
    .option('--url <url>', "the server, if not the vendor's own")
    .option('--model <model>')
    .option('--key-env <variable>', "the variable that holds the key, in the hub's environment")
    .option('--timeout <seconds>', 'how long the server may be silent (default: 60)', Number)
    .addHelpText('after', EXAMPLES)
    .action(async (name: string, options, command) => {
      const door = new Door(command);
      const added = await door.post<ResultOf<'addBrain'>>('brains/add', { name, ...options });
      door.show(added, ({ problem }) => `Added ${name}. ${problem ?? 'Try `crewfold say assistant hello`.'}`);
    });

  brain
    .command('list')
    .description('list the brains, in the order that they are tried')
    .action(async (_options, command) => {
      const door = new Door(command);
      const brains = await door.get<ResultOf<'listBrains'>>('brains');
      const rows = brains.map((it) => [it.name, it.kind, it.model ?? '', it.problem ?? 'ready']);
      door.show(brains, () => table(rows) || 'No brains yet. See `crewfold brain add --help`.');
    });

  brain
    .command('remove')
    .description('remove a brain from this device')
    .argument('<name>')
    .action(async (name: string, _options, command) => {
      const door = new Door(command);
      door.show(await door.post('brains/remove', { name }), () => `Removed ${name}.`);
    });
}
