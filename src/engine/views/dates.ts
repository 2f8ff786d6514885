import { z } from 'zod';

export type DateReading = { iso: string } | { code: 'date-ambiguous' | 'date-invalid'; advice: string };

const MONTHS = [
  /^(?:jan(?:uary)?|янв\p{L}*)$/u,
  /^(?:feb(?:ruary)?|фев\p{L}*)$/u,
  /^(?:mar(?:ch)?|мар\p{L}*)$/u,
  /^(?:apr(?:il)?|апр\p{L}*)$/u,
  /^(?:may|ма[йяе])$/u,
  /^(?:june?|июн\p{L}*)$/u,
  /^(?:july?|июл\p{L}*)$/u,
  /^(?:aug(?:ust)?|авг\p{L}*)$/u,
  /^(?:sep(?:t|tember)?|сен\p{L}*)$/u,
  /^(?:oct(?:ober)?|окт\p{L}*)$/u,
  /^(?:nov(?:ember)?|ноя\p{L}*)$/u,
  /^(?:dec(?:ember)?|дек\p{L}*)$/u,
];
const FILLER =
  /^(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|st|nd|rd|th|of|at|on|г|года|в|年|月|日|号|號)$/;
const CLOCK =
  /(?:t|(?<![\d:]))(\d{1,2})(?::(\d\d)(?::(\d\d)([.,]\d+)?)?|(?= ?[ap]\.?m\b)) ?(?:([ap])\.?m\b\.?)? ?(z|utc|gmt)? ?(?:([+-])(\d\d?):?(\d\d)?)?$/;
const LONGEST = 80;
const INVALID = {
  code: 'date-invalid',
  advice: 'write a date as 2025-03-14, or with a time as 2025-03-14 09:30',
} as const;

/** A date, with or without a time, in any spelling that has one meaning. Gives ISO 8601. */
export const DateText = z.string().transform((text, context) => {
  const reading = readDate(text);
  if ('iso' in reading) return reading.iso;
  context.addIssue({ code: 'custom', message: reading.advice, params: { code: reading.code } });
  return z.NEVER;
});

/** Never consults this machine's time zone or locale: a time without an offset stays without one. */
export function readDate(written: string): DateReading {
  if (written.length > LONGEST) return INVALID;
  const text = written.normalize('NFKC').trim().toLowerCase().replace(/\s+/g, ' ');
  if (/^\d{10}(?:\d{3})?$/.test(text)) return { iso: new Date(Number(text.padEnd(13, '0'))).toISOString() };
  const clock = CLOCK.exec(text);
  const time = clock ? timeOf(clock) : '';
  const [day, otherDay] = daysOf(text.slice(0, clock?.index));
  if (day === undefined || time === undefined) return INVALID;
  if (otherDay === undefined) return { iso: day + time };
  return {
    code: 'date-ambiguous',
    advice: `that can be ${day} or ${otherDay}, so write the one that you mean`,
  };
}

/** Every day of the calendar that the text can stand for. */
function daysOf(text: string): string[] {
  const spaced = text.replace(/^(\d{4})(\d\d)(\d\d)\b/, '$1 $2 $3');
  const parts = (spaced.match(/\d+|\p{L}+/gu) ?? []).filter((part) => !FILLER.test(part));
  const yearAt = parts.findIndex((part) => /^\d{4}$/.test(part));
  if (parts.length !== 3 || yearAt === -1 || yearAt === 1) return [];
  const [year = ''] = parts.splice(yearAt, 1);
  const [first = '', second = ''] = parts;
  const monthFirst = dayOf(year, first, second);
  const dayFirst = dayOf(year, second, first);
  // Nobody writes the day between the year and the month, and 01.02.2025 is day first wherever dots are used.
  if (yearAt === 0) return monthFirst;
  if (/\d\. ?\d+\. ?\d{4}/.test(text) && dayFirst.length > 0) return dayFirst;
  return [...new Set([...monthFirst, ...dayFirst])];
}

/** From 1 to 12 for a month's name in lower case, and otherwise 0. */
export const monthOf = (name: string): number => MONTHS.findIndex((month) => month.test(name)) + 1;

function dayOf(year: string, month: string, day: string): string[] {
  const number = /^\d/.test(month) ? Number(month) : monthOf(month);
  const date = new Date(Date.UTC(Number(year), number - 1, Number(day)));
  const exists = date.getUTCFullYear() === Number(year) && date.getUTCMonth() === number - 1;
  return exists ? [date.toISOString().slice(0, 10)] : [];
}

function timeOf(clock: RegExpExecArray): string | undefined {
  const [
    ,
    hours,
    minutes = '00',
    seconds = '00',
    fraction = '',
    half,
    utc,
    sign,
    zoneHours = '',
    zoneMinutes = '00',
  ] = clock;
  if (Number(hours) > (half ? 12 : 23) || Number(minutes) > 59 || Number(seconds) > 59) return undefined;
  if (Number(zoneHours) > 14 || Number(zoneMinutes) > 59) return undefined;
  const hour = half ? (Number(hours) % 12) + (half === 'p' ? 12 : 0) : Number(hours);
  const offset = sign ? `${sign}${zoneHours.padStart(2, '0')}:${zoneMinutes}` : utc ? '+00:00' : '';
  const zone = /^.00:00$/.test(offset) ? 'Z' : offset;
  return `T${String(hour).padStart(2, '0')}:${minutes}:${seconds}${fraction.replace(',', '.')}${zone}`;
}
