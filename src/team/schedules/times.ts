import { Cron, CronPattern } from 'croner';
import { type Wall, wallOf, whenReached } from './wall-clock.ts';

/** When a schedule fires. It has `cron` or `at`. */
export interface Rule {
  cron?: string | undefined;
  at?: string | undefined;
  /** As in the file. */
  timezone?: string | undefined;
  /** The one that holds: the file's, the team's or the host's. */
  zone: string;
}

/** Some due times: how many, and the newest. */
export interface Tally {
  due: number;
  count: number;
}

/** Counting stops above this, so that a long absence costs no time. */
export const MOST_COUNTED = 1000;
export const TIME_OF_A_DATE = '09:00';
const MOST_KEPT = 2000;

export const isDateOnly = (at: string): boolean => !at.includes('T');

/** None if `at` has an offset, and so needs no zone. */
export function wallIn(at: string): Wall | undefined {
  if (/T.*[Z+-]/.test(at)) return undefined;
  return Date.parse(isDateOnly(at) ? `${at}T${TIME_OF_A_DATE}Z` : `${at}Z`);
}

export function instantOf(at: string, zone: string): number {
  const wall = wallIn(at);
  return wall === undefined ? Date.parse(at) : whenReached(wall, zone);
}

/** Such a line keeps its pace through a change of the clocks. Any other means times of day. */
export const runsEveryHour = (cron: string): boolean => new CronPattern(cron).hour.every(Boolean);

export const runsWithinAMinute = (cron: string): boolean =>
  new CronPattern(cron).second.filter(Boolean).length > 1;

type Next = (after: number) => number | undefined;

function compile(cron: string, zone: string): Next {
  if (runsEveryHour(cron)) {
    const line = new Cron(cron, { timezone: zone });
    return (after) => line.nextRun(new Date(after))?.getTime();
  }
  // Given the zone, croner drops `30 2,14 * * *` in a skipped hour and doubles it in a repeated one, and it
  // drops any time in a gap that ends at midnight. So here it reads a clock that never changes.
  const line = new Cron(cron, { utcOffset: 0 });
  return (after) => {
    for (let wall = line.nextRun(new Date(wallOf(after, zone))); wall; wall = line.nextRun(wall)) {
      const instant = whenReached(wall.getTime(), zone);
      if (instant > after) return instant;
    }
    return undefined;
  };
}

const compiled = new Map<string, Next>();

/** The first due time that is later than `after`. */
export function nextAfter({ cron, at = '', zone }: Rule, after: number): number | undefined {
  if (cron === undefined) return [instantOf(at, zone)].find((due) => due > after);
  if (compiled.size > MOST_KEPT) compiled.clear();
  const next = compiled.get(`${zone} ${cron}`) ?? compile(cron, zone);
  compiled.set(`${zone} ${cron}`, next);
  return next(after);
}

/** `first`, which is a due time, and those after it. */
export function timesFrom(rule: Rule, first: number | undefined, most: number, until = Infinity): number[] {
  const times: number[] = [];
  for (let due = first; due !== undefined && due <= until; due = nextAfter(rule, due))
    if (times.push(due) >= most) break;
  return times;
}

/** The due times from `first` up to and with `until`. */
export function tally(rule: Rule, first: number | undefined, until: number): Tally | undefined {
  const times = timesFrom(rule, first, MOST_COUNTED + 2, until);
  let due = times.at(-1);
  if (due === undefined) return undefined;
  // The newest of those not counted lies between `due` and `end`.
  for (let end = times.length > MOST_COUNTED ? until : due; due < end; ) {
    const middle: number = Math.floor((due + end) / 2);
    const next = nextAfter(rule, middle) ?? Infinity;
    if (next <= end) due = next;
    else end = middle;
  }
  return { due, count: times.length };
}
