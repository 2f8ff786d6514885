import { Argument, type Command } from 'commander';
import { CrewfoldError } from '../../engine/errors.ts';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { counted, table, tell } from '../terminal.ts';

const COLLECTIONS = [
  'agents',
  'bots',
  'skills',
  'facts',
  'tasks',
  'schedules',
  'watches',
  'channels',
  'inbox',
];
/** The first of these that an item has stands beside its id. */
const GISTS = ['description', 'name', 'title', 'text', 'state', 'cron', 'at', 'file', 'path'];

const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

export function fileCommands(program: Command): void {
  program.commandsGroup('Files:');

  program
    .command('list')
    .description('list one kind of file')
    .addArgument(new Argument('<collection>', 'the kind').choices(COLLECTIONS))
    .option(
      '--where <key=value>',
      'only those whose field has or holds this value; can be repeated',
      repeated,
    )
    .option('--limit <count>', 'at most this many')
    .action(async (collection: string, { where = [], limit }, command) => {
      const door = new Door(command);
      const items = await door.get<Record<string, unknown>[]>(collection, {
        ...Object.fromEntries(where.map(pairOf)),
        limit,
      });
      const rows = items.map((item) => [labelOf(item), String(GISTS.map((key) => item[key]).find(Boolean))]);
      door.show(items, () => table(rows) || `Nothing in ${collection}.`);
    });

  program
    .command('search')
    .description('search by words, in any script')
    .argument('<text...>')
    .option('--in <collection>', `only in one of: ${COLLECTIONS.join(', ')}, files`)
    .option('--limit <count>', 'at most this many')
    .action(async (words: string[], options, command) => {
      const door = new Door(command);
      const hits = await door.get<ResultOf<'search'>>('search', { q: words.join(' '), ...options });
      door.show(
        hits,
        () =>
          hits
            .map(
              ({ score, path, standing }) =>
                `${score.toFixed(2).padStart(6)}  ${path}${standing ? `  (${standing})` : ''}`,
            )
            .join('\n') || 'Nothing matches.',
      );
    });

  program
    .command('set')
    .description('change fields of one file, and no other byte')
    .argument('<path>')
    .argument('[key=value...]', 'a key may be dotted, and a value may be a number, true, false or [a, list]')
    .option('--unset <key>', 'remove a field; can be repeated', repeated)
    .addHelpText(
      'after',
      '\nExample:\n  crewfold set agents/cook.md initiative=2 avatar.color=teal "tools=[Read, Grep]"',
    )
    .action(async (path: string, pairs: string[], { unset }, command) => {
      if (pairs.length === 0 && !unset)
        throw new CrewfoldError('usage', 'bad-input', 'Give at least one key=value.');
      const { parseValue } = await import('../../engine/documents/patching/typed-value.ts');
      const fields = Object.fromEntries(pairs.map(pairOf).map(([key, typed]) => [key, parseValue(typed)]));
      const door = new Door(command);
      const result = await door.post<ResultOf<'set'>>('set', { path: door.path(path), fields, unset });
      if (!door.json && result.diagnostics.length > 0) tell(listed(result.diagnostics));
      door.show(result, () => `Saved ${result.path}.`);
    });

  program
    .command('check')
    .description('list what is wrong with any file; exits 1 on an error')
    .action(async (_options, command) => {
      const door = new Door(command);
      const found = await door.get<ResultOf<'check'>>('check');
      const errors = found.filter(({ severity }) => severity === 'error').length;
      const total = `${counted(errors, 'error')}, ${counted(found.length - errors, 'warning')}.`;
      door.show(found, () => (found.length > 0 ? `${listed(found)}\n${total}` : 'Nothing is wrong.'));
      if (errors > 0) process.exitCode = 1;
    });

  program
    .command('links')
    .description('list the links in a file, and the links to it')
    .argument('<path>')
    .action(async (path: string, _options, command) => {
      const door = new Door(command);
      door.show(
        await door.get<ResultOf<'links'>>('links', { path: door.path(path) }),
        ({ links, backlinks }) => {
          const rows = [
            ...links.map((link) => ['to', link.path]),
            ...backlinks.map((link) => ['from', `${link.path}:${link.line}`]),
          ];
          return table(rows) || 'No links.';
        },
      );
    });
}

function labelOf({ id, main, pinned, standing, builtIn, holders }: Record<string, unknown>): string {
  const held = Array.isArray(holders) && !holders.includes('*') && `only ${holders.join(', ')}`;
  const marks = [
    main === true && 'main',
    pinned === true && 'pinned',
    standing !== 'agent' && standing,
    builtIn === true && 'built in',
    held,
  ].filter(Boolean);
  return marks.length > 0 ? `${id} (${marks.join(', ')})` : String(id);
}

function pairOf(typed: string): [string, string] {
  const at = typed.indexOf('=');
  if (at < 1) throw new CrewfoldError('usage', 'bad-input', `Write key=value instead of "${typed}".`);
  return [typed.slice(0, at), typed.slice(at + 1)];
}

const listed = (diagnostics: ResultOf<'check'>) =>
  diagnostics.map((it) => `${it.path}:${it.line}  ${it.severity}  ${it.code}  ${it.message}`).join('\n');
