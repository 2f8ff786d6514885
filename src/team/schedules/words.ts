import { Cron } from 'croner';
import { instantOf, MOST_COUNTED, type Rule, type Tally } from './times.ts';
import { DAY, dayOf, HOUR, MINUTE, wallOf, wallText } from './wall-clock.ts';

const NEAR_DAYS = new Map([
  [-1, 'yesterday'],
  [0, 'today'],
  [1, 'tomorrow'],
]);

/** Each unit serves until there would be this much of it. */
const UNITS = [
  ['second', 1000, 60],
  ['minute', MINUTE, 120],
  ['hour', HOUR, 48],
  ['day', DAY, 90],
  ['month', 30.44 * DAY, 24],
  ['year', 365.25 * DAY, Infinity],
] as const;

let dates: Intl.DateTimeFormat | undefined;

const clockAt = (instant: number, zone: string) => wallText(wallOf(instant, zone)).split(' ')[1];

/** As `Monday 4 January 2027 at 09:00`, for what is read later. */
export function dateInWords(instant: number, zone: string): string {
  dates ??= new Intl.DateTimeFormat('en-GB', { dateStyle: 'full', timeZone: 'UTC' });
  return `${dates.format(wallOf(instant, zone)).replace(',', '')} at ${clockAt(instant, zone)}`;
}

/** As `tomorrow at 09:00, in 15 hours`. */
export function timeInWords(instant: number, zone: string, now: number): string {
  const day = NEAR_DAYS.get(dayOf(instant, zone) - dayOf(now, zone));
  const amountOf = (size: number) => Math.round(Math.abs(instant - now) / size);
  const [unit, size] = UNITS.find(([, size, most]) => amountOf(size) < most) ?? UNITS[0];
  const span = `${amountOf(size)} ${unit}${amountOf(size) === 1 ? '' : 's'}`;
  const when = day ? `${day} at ${clockAt(instant, zone)}` : dateInWords(instant, zone);
  return `${when}, ${instant < now ? `${span} ago` : `in ${span}`}`;
}

export function lateInWords({ due, count }: Tally, zone: string): string {
  const when = `${dateInWords(due, zone)} (${zone})`;
  if (count === 1) return when;
  if (count === 2) return `${when}; 1 earlier time was skipped`;
  const skipped = count - 1 > MOST_COUNTED ? `more than ${MOST_COUNTED}` : count - 1;
  return `${when}; ${skipped} earlier times were skipped`;
}

export async function ruleInWords({ cron, at = '', zone }: Rule): Promise<string> {
  if (cron === undefined) return `Once, at ${wallText(wallOf(instantOf(at, zone), zone))}`;
  const { default: cronstrue } = await import('cronstrue');
  try {
    return cronstrue
      .toString(cron, { use24HourTimeFormat: true })
      .replace(/^At [\d:, and]+$/, '$&, every day');
  } catch {
    // `+MON`, `5#L` and `L,LW` are croner's own, and only it can word them.
    return (new Cron(cron).describe() ?? cron).replace(/\.$/, '');
  }
}
