import { type Command, Option } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { rememberedLine } from '../../team/memory/remembered-line.ts';
import { isToCome } from '../../team/memory/standing.ts';
import { Door } from '../door.ts';
import { counted, table, tell } from '../terminal.ts';

type Listing = ResultOf<'listFacts'>;
type Shown = ResultOf<'showFact'>;

const STATES = {
  true: 'true',
  past: 'no longer true',
  waiting: 'waits for your yes',
  forgotten: 'forgotten',
  unreadable: 'unreadable',
};

const listOf = (text: string) => text.split(/[,，]/).flatMap((name) => name.trim() || []);

const describing = (command: Command) =>
  command
    .option('--title <text>', 'a few words to list it by')
    .option('--about <names>', 'whom or what it concerns, with commas between', listOf)
    .option('--tags <words>', 'words to find it by, with commas between', listOf)
    .option('--since <date>', 'from when it is true')
    .option('--private <agent>', 'only this agent may see it');

async function write(command: Command, verb: string, input: Record<string, unknown>): Promise<void> {
  const door = new Door(command);
  const done = await door.post<ResultOf<'rememberFact'>>(`memory/${verb}`, input);
  const idle =
    verb === 'remember' ? `Already remembered, as ${done.id}.` : `${done.id} is like that already.`;
  door.show(done, () => (done.isChanged ? `${rememberedLine(done)}\n  ${done.id}` : idle));
}

function tellProblems({ problems }: Pick<Listing, 'problems'>): void {
  for (const { path, line, message } of problems.slice(0, 10)) tell(`${path}:${line}  ${message}`);
  if (problems.length > 10) tell('`crewfold check` lists the rest.');
}

function rowOf({ id, text, title = '', until, outside, ...fact }: Listing['facts'][number]): string[] {
  const notes = [
    isToCome(fact.since) && `from ${fact.since?.slice(0, 10)}`,
    until && `until ${until.slice(0, 10)}`,
    fact.private && `only ${fact.private}`,
    outside && 'outside',
  ];
  return [id, notes.filter(Boolean).join(', '), text || title];
}

function shownAsText({ id, state, fact, versions }: Shown): string {
  const origin = [
    fact?.source ?? fact?.agent ?? 'you',
    fact?.turn && `turn ${fact.turn}`,
    fact?.message && `message ${fact.message}`,
  ];
  const fields = fact && {
    title: fact.title,
    group: fact.group,
    about: fact.about?.join(', '),
    tags: fact.tags?.join(', '),
    'private to': fact.private,
    learnt: fact.created,
    since: fact.since,
    until: fact.until,
    'replaced by': fact.replacedBy,
    from: origin.filter(Boolean).join(', '),
    outside: fact.outside && 'outside content had been read, so models get it as a report',
  };
  const rows = Object.entries({ id, state: STATES[state], ...fields }).flatMap(([key, it]) =>
    it ? [[key, it]] : [],
  );
  const history = versions.map(({ version, date, author, state, text = '' }) => [
    String(version),
    new Date(date).toLocaleString('sv').slice(0, 16),
    author,
    STATES[state],
    text,
  ]);
  return [fact?.text, table(rows), `${counted(versions.length, 'version')}\n${table(history)}`]
    .filter(Boolean)
    .join('\n\n');
}

export function factCommands(program: Command, memory: Command): void {
  describing(program.command('remember').description('remember a fact').argument('<text...>'))
    .option(
      '--group <name>',
      'you, preferences, people, places, projects, timeline, how-you-like-things or notes',
    )
    .option('--replaces <id>', 'the fact that it makes no longer true')
    .action((words: string[], options, command) =>
      write(command, 'remember', { ...options, text: words.join(' ') }),
    );

  memory
    .command('list')
    .description('list the facts that are true, by group')
    .option('--group <name>', 'only this group')
    .option('--as-of <date>', 'those that held on that day, or at the end of that month')
    .option('--past', 'those that are no longer true')
    .option('--waiting', 'those that wait for your yes')
    .action(async (options, command) => {
      const door = new Door(command);
      const listing = await door.get<Listing>('memory/list', options);
      door.show(listing, ({ facts }) => table(facts.map(rowOf)) || 'No facts.');
      if (door.json) return;
      tellProblems(listing);
      if (listing.waiting > 0 && !options.waiting)
        tell(`${counted(listing.waiting, 'fact')} to confirm: \`crewfold memory list --waiting\``);
    });

  memory
    .command('show')
    .description('show a fact with its origin and its versions')
    .argument('<id>')
    .action(async (id: string, _options, command) => {
      const door = new Door(command);
      const shown = await door.get<Shown>('memory/show', { id });
      door.show(shown, shownAsText);
      if (!door.json) tellProblems(shown);
    });

  describing(memory.command('change').description('change a fact').argument('<id>').argument('[text...]'))
    .addOption(new Option('--shared', 'every agent may see it').conflicts('private'))
    .option('--until <date>', 'from when it is no longer true')
    .addOption(new Option('--still-true', 'take its end away').conflicts('until'))
    .action((id: string, words: string[], { shared, stillTrue, ...options }, command) =>
      write(command, 'change', {
        ...{ ...options, id, text: words.length > 0 ? words.join(' ') : undefined },
        ...(shared && { private: null }),
        ...(stillTrue && { until: null }),
      }),
    );

  for (const [verb, description] of Object.entries({
    forget: 'remove a fact; its versions stay in history',
    yes: 'confirm a fact that waits',
    no: 'forget a fact that waits',
  }))
    memory
      .command(verb)
      .description(description)
      .argument('<id>')
      .action((id: string, _options, command) => write(command, verb, { id }));

  memory
    .command('restore')
    .description('bring back a version of a fact, or a forgotten fact')
    .argument('<id>')
    .argument('[version]', 'a number from `memory show`, or a commit (default: the last readable one)')
    .action((id: string, version: string | undefined, _options, command) =>
      write(command, 'restore', { id, version }),
    );
}
