import { CrewfoldError } from '../../engine/errors.ts';
import { isSameName } from '../settings/lists.ts';
import type { Team } from '../team.ts';
import { type Entry, entryOf } from './entry.ts';
import { type Schedule, schedules } from './schedule.ts';

/** The file of a schedule, also of one that cannot be read. It is named by its id or path, in any case that fits only one. */
export function pathOf({ queue }: Team, typed: string): string {
  const paths = [...queue.files.keys()].filter((path) => schedules.matches(path));
  const exact = paths.find((path) => schedules.idOf(path) === typed || path === typed);
  const [alike, another] = paths.filter((path) => isSameName(schedules.idOf(path), typed));
  const path = exact ?? (another ? undefined : alike);
  if (path) return path;
  throw new CrewfoldError(
    'not-found',
    'no-schedule',
    `There is no schedule "${typed}". See \`crewfold schedule list\`.`,
  );
}

export function scheduleAt({ views }: Team, path: string): Schedule | undefined {
  const schedule = views.collection('schedules').get(schedules.idOf(path));
  return schedule?.path === path ? schedule : undefined;
}

export function findEntry(team: Team, typed: string): Entry {
  const path = pathOf(team, typed);
  const schedule = scheduleAt(team, path);
  if (schedule) return entryOf(team, schedule);
  throw new CrewfoldError('failed', 'unreadable-file', `Fix ${path} first; \`crewfold check\` says how.`);
}
