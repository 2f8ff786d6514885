import type { Command } from 'commander';
import { readAdvert } from '../../device/advert.ts';
import type { ResultOf } from '../../hub/actions/actions.ts';
import type { Operated } from '../../hub/actions/team.ts';
import { Door } from '../door.ts';
import { table, tell } from '../terminal.ts';
import { operate, undoHint } from './bots.ts';

type Rows = ResultOf<'timetable'>;
type Row = Rows[number];

const ID = 'from `crewfold schedule list`';
const NO_SCHEDULE = 'There is no schedule. Add one with `crewfold schedule add`.';

const STATES: Record<Exclude<Row['state'], 'on'>, string> = {
  paused: 'paused',
  archived: 'asleep, as its agent is archived',
  'no-agent': 'waits for its agent',
  done: 'done',
  past: 'past',
  broken: 'cannot be read',
};

function timesOf({ state, overdue, next }: Row): { at: string; words: string }[] {
  if (state !== 'on') return [];
  return [...(overdue ? [{ ...overdue, words: `overdue since ${overdue.words}` }] : []), ...next];
}

const outlookOf = (row: Row) => (row.state === 'on' ? (timesOf(row)[0]?.words ?? '') : STATES[row.state]);

const headOf = ({ id, agent, rule, timezone }: Row) =>
  rule ? `${id}, for ${agent}: ${rule} (${timezone})` : id;

function tellProblems(door: Door, rows: Rows): void {
  for (const problem of new Set(door.json ? [] : rows.flatMap(({ problems }) => problems))) {
    const ids = rows.flatMap(({ id, problems }) => (problems.includes(problem) ? id : []));
    tell(`${ids.join(', ')}: ${problem}`);
  }
}

/** The schedule as it stands after the change, so that a slip shows at once. */
async function save(command: Command, route: string, input: Record<string, unknown>): Promise<void> {
  const door = new Door(command);
  const { id, commit } = await door.post<Operated>(route, input);
  const rows = await door.get<Rows>('timetable', { schedule: id });
  for (const row of rows) {
    const outlook = row.state === 'on' ? `Next: ${outlookOf(row)}.` : `State: ${outlookOf(row)}.`;
    door.show({ ...row, commit }, () => `${headOf(row)}\n${outlook}${undoHint(commit)}`);
    if (!door.json && row.state === 'on' && !readAdvert(door.location)?.serving)
      tell('No hub is running here. Schedules fire while `crewfold serve` runs on the host.');
  }
  tellProblems(door, rows);
}

const withTimes = (command: Command) =>
  command
    .option('--cron <line>', 'repeat it: minute, hour, day, month and weekday, as in "30 9 * * 1-5"')
    .option('--at <time>', 'fire once: "2025-03-14 09:30", "18:00", "tomorrow 09:00" or "in 20 minutes"')
    .option('--timezone <zone>', "such as Europe/Berlin (default: the team's)")
    .option('--channel <id>', 'post the result there');

function readingCommands(schedule: Command): void {
  schedule
    .command('list', { isDefault: true })
    .description('list the schedules, each with its next time')
    .action(async (_options, command) => {
      const door = new Door(command);
      const rows = await door.get<Rows>('timetable');
      const cellsOf = (row: Row) => [row.id, row.agent, row.rule, row.timezone, outlookOf(row)];
      door.show(rows, () => table(rows.map(cellsOf)) || NO_SCHEDULE);
      tellProblems(door, rows);
    });

  schedule
    .command('next')
    .description('show the coming times, of one schedule or of all')
    .argument('[id]', ID)
    .option('-n, --count <n>', 'how many of each (default: 5 of one, 1 of all)')
    .action(async (id: string | undefined, { count = id === undefined ? 1 : 5 }, command) => {
      const door = new Door(command);
      const rows = await door.get<Rows>('timetable', { schedule: id, count });
      const times = rows.flatMap((row) => timesOf(row).map((time) => ({ ...time, row })));
      times.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
      const ofOne = (row: Row) =>
        [headOf(row), ...(row.state === 'on' ? times.map(({ words }) => words) : [outlookOf(row)])].join(
          '\n  ',
        );
      const ofAll = () => table(times.map(({ words, row }) => [words, row.timezone, row.id, row.rule]));
      door.show(rows, () =>
        id === undefined ? ofAll() || 'No schedule has a time to come.' : rows.map(ofOne).join(''),
      );
      tellProblems(door, rows);
    });
}

export function scheduleCommands(program: Command): void {
  const schedule = program
    .command('schedule')
    .description('set reminders and repeating jobs, and see when they run');

  withTimes(
    schedule
      .command('add')
      .description('add a reminder or a repeating job')
      .argument('<agent>')
      .argument('<prompt...>', 'what the agent is told each time'),
  )
    .option('--name <id>', 'its id (default: made from the prompt)')
    .addHelpText(
      'after',
      '\nExample:\n  crewfold schedule add assistant --at "tomorrow 09:00" Remind me to call the dentist.',
    )
    .action((agent: string, prompt: string[], options, command) =>
      save(command, 'schedules/add', { agent, prompt: prompt.join(' '), ...options }),
    );

  readingCommands(schedule);

  withTimes(schedule.command('change').description('move or reword a schedule').argument('<id>', ID))
    .option('--agent <id>', 'give it to another agent')
    .option('--prompt <text>', 'what the agent is told each time')
    .action((id: string, options, command) =>
      save(command, 'schedules/change', { schedule: id, ...options }),
    );

  schedule
    .command('run')
    .description('fire a schedule now; its times stay as they are')
    .argument('<id>', ID)
    .action(async (id: string, _options, command) => {
      const door = new Door(command);
      const run = await door.post<ResultOf<'runSchedule'>>('schedules/run', { schedule: id }, () => {});
      door.show(
        run,
        () =>
          `Fired ${run.id}. What ${run.agent} makes of it goes to \`crewfold inbox\`, or to the schedule's channel.`,
      );
    });

  for (const [verb, enabled, description] of [
    ['pause', false, 'stop a schedule from firing'],
    ['resume', true, 'have a schedule fire again, from now on'],
  ] as const) {
    schedule
      .command(verb)
      .description(description)
      .argument('<id>', ID)
      .action((id: string, _options, command) =>
        save(command, 'schedules/change', { schedule: id, enabled }),
      );
  }

  schedule
    .command('remove')
    .description('remove a schedule')
    .argument('<id>', ID)
    .action((id: string, _options, command) =>
      operate(command, 'schedules/remove', { schedule: id }, (it) => `Removed ${it}.`),
    );
}
