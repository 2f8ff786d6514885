import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { CrewfoldError } from '../../engine/errors.ts';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { table, tell } from '../terminal.ts';
import { operate } from './bots.ts';

type Standing = ResultOf<'watchList'>[number];

const SIMPLE: [verb: string, description: string, outcome: string][] = [
  ['pause', 'keep a watch from firing', 'is paused'],
  ['resume', 'let a paused watch fire again, or set one with --once anew', 'is on'],
  ['remove', 'remove a watch', 'is removed'],
];

const EXAMPLES = `
Examples:
  crewfold watch add assistant "File the new notes." --files "notes/**"
  crewfold watch add researcher "Say if a price changed." --url https://example.com/prices --every 6h
  crewfold watch add assistant "Tell me it is built." --command "test -f out/app" --folder . --once`;

const clock = new Intl.DateTimeFormat('sv-SE', { dateStyle: 'short', timeStyle: 'short' });
const shown = (instant: string | null) => (instant ? clock.format(new Date(instant)) : '-');

function listed(watches: Standing[]): string {
  if (watches.length === 0) return 'There are no watches. `crewfold watch add --help` shows how to set one.';
  const rows = watches.map((it) => [
    it.id,
    it.agent ?? '',
    it.state,
    shown(it.checked),
    shown(it.fired),
    it.waitsFor ?? '',
  ]);
  const whose = (why: string) => watches.flatMap((it) => (it.why === why ? it.id : [])).join(', ');
  const reasons = [...new Set(watches.flatMap(({ why }) => why ?? []))].map((why) => `${whose(why)}: ${why}`);
  return [table([['watch', 'agent', 'state', 'checked', 'fired', 'waits for'], ...rows]), reasons.join('\n')]
    .join('\n\n')
    .trim();
}

/** A glob from `.` or `/` is a place on this machine, which may lie in the data folder. */
function globsFrom(door: Door, typed: string[], words: string[]): string[] {
  const isSibling = (word: string) =>
    typed.some((glob) => dirname(glob) === dirname(word) && existsSync(glob));
  const stray = words.find((word) => /[./]/.test(word) && existsSync(word) && isSibling(word));
  if (stray) {
    const message = `${stray} would become a part of the prompt. Put the glob and the prompt in quotes.`;
    throw new CrewfoldError('usage', 'bad-input', message);
  }
  return typed.map((glob) => (/^(\.\.?(\/|$)|\/)/.test(glob) ? door.path(resolve(glob)) || '**' : glob));
}

export function watchCommands(program: Command): void {
  const watch = program
    .command('watch')
    .description('wake an agent when files or a page change, a command succeeds or a webhook is called');

  watch
    .command('add')
    .description('set a watch; give one of --files, --url, --command and --webhook')
    .argument('<agent>')
    .argument('<prompt...>', 'what it is to do then')
    .option(
      '--files <glob>',
      'in quotes: from the data folder, or else from ., / or ~; can be repeated',
      (glob, all: string[] = []) => [...all, glob],
    )
    .option('--url <address>', 'a page whose text changes')
    .option('--command <line>', 'a shell command that starts to succeed')
    .option('--webhook', 'a call from another program')
    .option('--name <id>', 'its id (default: the start of the prompt)')
    .option('--every <interval>', 'how often it is checked, such as 30s, 5m or 1d')
    .option('--once', 'fire one time only')
    .option('--channel <id>', 'post the result there')
    .option('--folder <path>', 'where the command runs (default: an empty folder)')
    .option('--network', 'let the command reach the network')
    .option('--no-sandbox', 'run the command with all your rights and logins')
    .addHelpText('after', EXAMPLES)
    .action((agent: string, prompt: string[], { sandbox, folder, files, ...options }, command) => {
      const globs = files && globsFrom(new Door(command), files, prompt);
      const place = folder && (folder.startsWith('~') ? folder : resolve(folder));
      const input = {
        agent,
        prompt: prompt.join(' '),
        ...options,
        files: globs,
        folder: place,
        ...(!sandbox && { sandbox }),
      };
      return operate(command, 'watches/add', input, (id) => `Added watches/${id}.md.`);
    });

  watch
    .command('list', { isDefault: true })
    .description('show what each watch waits for, its last check and its last firing')
    .action(async (_options, command) => {
      const door = new Door(command);
      door.show(await door.get<Standing[]>('watches/list'), listed);
    });

  watch
    .command('check')
    .description('check a watch now, and wake its agent if there is news')
    .argument('<id>')
    .action(async (id: string, _options, command) => {
      const door = new Door(command);
      const result = await door.post<ResultOf<'watchCheck'>>('watches/check', { watch: id }, () => {});
      const isWell = result.woke || result.state === 'watching';
      door.show(result, ({ woke, agent, why }) =>
        woke ? `It woke ${agent}.` : `${isWell ? 'Nothing new. ' : ''}${why ?? ''}`.trim(),
      );
      if (!isWell) process.exitCode = 1;
    });

  watch
    .command('token')
    .description("print a webhook's token")
    .argument('<id>')
    .option('--renew', 'make a new one, and refuse the old')
    .action(async (id: string, { renew }, command) => {
      const door = new Door(command);
      const result = await door.post<ResultOf<'watchToken'>>('watches/token', { watch: id, renew });
      door.show(result, ({ token }) => token);
      if (!door.json) tell(`POST to ${result.url} with \`Authorization: Bearer <token>\`.`);
    });

  for (const [verb, description, outcome] of SIMPLE)
    watch
      .command(verb)
      .description(description)
      .argument('<id>')
      .action((typed: string, _options, command) =>
        operate(command, `watches/${verb}`, { watch: typed }, (id) => `The watch ${id} ${outcome}.`),
      );
}
