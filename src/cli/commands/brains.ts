import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { counted, table } from '../terminal.ts';

const EXAMPLES = `
Examples:
  crewfold brain add claude --kind anthropic --key-env MY_KEY
  crewfold brain add ollama --kind openai-compatible --url http://localhost:11434 --model qwen3
  crewfold brain add gemini --kind acp --command "gemini --acp"

Claude Code, Codex, Pi, Kimi and OpenCode are found without this. Add one to set its --command, --model or --timeout.`;

const ONLY_BY_NAME = 'A brain with an @ thinks only for an agent that names it, or is bound to its machine.';

/** Only `doctor` starts a CLI to see whether it is signed in. */
const state = (kind: string) => (/^(anthropic|openai)/.test(kind) ? 'ready' : 'installed');

export function brainCommands(program: Command): void {
  const brain = program.command('brain').description('set up the CLIs and APIs that think for agents');

  brain
    .command('add')
    .description('add a brain to this device, or replace the one of that name')
    .argument('<name>')
    .requiredOption(
      '--kind <kind>',
      'anthropic, openai, openai-compatible, acp, claude-code, codex, pi, kimi or opencode',
    )
    .option('--command <command>', 'the CLI to run, with its arguments', commandWords)
    .option('--url <url>', "the server, if not the vendor's own")
    .option('--model <model>')
    .option(
      '--key-env <variable>',
      "the variable in the hub's environment, or the secret in the vault, that holds the key",
    )
    .option(
      '--timeout <seconds>',
      'how long it may be silent (default: 60 for an API, 180 for a CLI)',
      Number,
    )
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
      const rows = brains.map((it) => [
        it.name,
        it.kind,
        it.model ?? '',
        it.problem ?? it.resting ?? state(it.kind),
      ]);
      const lent = brains.some(({ name }) => name.includes('@')) ? `\n\n${ONLY_BY_NAME}` : '';
      door.show(brains, () => table(rows) + lent || 'No brains yet. See `crewfold brain add --help`.');
    });

  brain
    .command('remove')
    .description('remove a brain from this device')
    .argument('<name>')
    .action(async (name: string, _options, command) => {
      const door = new Door(command);
      door.show(await door.post('brains/remove', { name }), () => `Removed ${name}.`);
    });

  program
    .command('doctor')
    .description(
      'say what is installed, signed in and wrong; exits 1 if no brain is ready or a file has an error',
    )
    .action(async (_options, command) => {
      const door = new Door(command);
      const report = await door.get<ResultOf<'doctor'>>('doctor');
      door.show(report, diagnosis);
      if (!report.ok) process.exitCode = 1;
    });
}

function diagnosis({ node, git, files, brains, sandbox, away }: ResultOf<'doctor'>): string {
  const faults = `${counted(files.errors, 'error')}, ${counted(files.warnings, 'warning')}; see \`crewfold check\``;
  const rows = brains.map(({ name, version = '', model, installed, signedIn, ready }) => {
    const fault = !installed ? 'not installed' : signedIn === false ? 'not signed in' : 'not working';
    return [name, version, ready ? `ready${model ? `, with ${model}` : ''}` : fault];
  });
  const anyReady = brains.some(({ ready }) => ready);
  const advice = brains.flatMap(({ installed, command, problem, resting }) =>
    installed || command || !anyReady ? (problem ?? resting ?? []) : [],
  );
  const overview = table([
    ['node', node, 'ready'],
    ['git', git ?? '', git ? 'ready' : 'not installed, and not needed'],
    ['files', '', files.errors + files.warnings > 0 ? faults : 'nothing is wrong'],
    ...rows,
  ]);
  if (!anyReady) advice.push('No brain is ready. To use an API, see `crewfold brain add --help`.');
  return [overview, [...advice, ...away, sandbox].join('\n')].filter(Boolean).join('\n\n');
}

/** Splits at spaces outside quotes. A brain runs in another folder, so `./path` is made absolute here. */
function commandWords(typed: string): string[] {
  const word = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;
  if (typed.replace(word, '').trim()) throw new InvalidArgumentError('A quote is not closed.');
  return (typed.match(word) ?? [])
    .map((each) => each.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))
    .map((each, at) => ((at === 0 ? /[\\/]/ : /^\.\.?[\\/]/).test(each) ? resolve(each) : each));
}
