import { CrewfoldError } from '../errors.ts';

const ISO = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s?(Z|[+-]\d\d:?\d\d)?)?$/i;
const AGO = /^(\d{1,6}|an?)[ .](second|minute|hour|day|week)s?[ .]ago$/i;
const AMBIGUOUS = /^\d{1,4}[/.-]\d{1,2}([/.-]\d{1,4})?([T ].*)?$/;
const UNIT_MS: Record<string, number> = { second: 1e3, minute: 6e4, hour: 36e5, day: 864e5, week: 6048e5 };

/** `undefined` if the text is no date at all. A day without a time means its end, in local time. */
export function parseDate(text: string, now: Date): Date | undefined {
  const endOfDay = (daysAgo: number) =>
    new Date(new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo + 1).getTime() - 1);
  const word = text.toLowerCase();
  if (word === 'now') return now;
  if (word === 'today') return endOfDay(0);
  if (word === 'yesterday') return endOfDay(1);

  const [, count, unit] = AGO.exec(word) ?? [];
  if (count && unit)
    return new Date(now.getTime() - (/^a/.test(count) ? 1 : Number(count)) * (UNIT_MS[unit] ?? 0));

  const [, year, month, day, hour = '23', minute = '59', second, zone = ''] = ISO.exec(text) ?? [];
  if (year) {
    const time = `${hour}:${minute}:${second ?? (text.includes(':') ? '00' : '59')}`;
    const date = new Date(`${year}-${month}-${day}T${time}${zone.toUpperCase()}`);
    // `Date` reads 30 February as a day in March.
    const dayExists = new Date(`${year}-${month}-${day}T00:00Z`).getUTCDate() === Number(day);
    if (dayExists && !Number.isNaN(date.getTime())) return date;
  }
  if (!year && !AMBIGUOUS.test(text)) return undefined;
  throw new CrewfoldError(
    'usage',
    'bad-date',
    `"${text}" is ${year ? 'not a real date' : 'ambiguous as a date'}. Write it as 2026-03-31, 2026-03-31T14:30, yesterday or "2 hours ago".`,
  );
}
