import { CrewfoldError } from '../../engine/errors.ts';
import { readDate } from '../../engine/views/dates.ts';
import { wallIn } from './times.ts';
import { DAY, dayOf, exactText, HOUR, MINUTE, wallOf, wallText } from './wall-clock.ts';

const SIZES: Record<string, number> = { s: 1000, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const SPAN =
  /(\d{1,5}) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z])/g;

const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const DAY_AND_CLOCK =
  /^(?:on )?(?:(today|tomorrow|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?),? )?(?:at )?(\d.*)$/;

/** A weekday is the next such, and so is a time with no day. `wall` is that time today. */
function daysUntil(day: string | undefined, wall: number, isPast: boolean): number {
  if (day === undefined) return Number(isPast);
  const weekday = WEEKDAYS.indexOf(day.slice(0, 3));
  if (weekday === -1) return Number(day === 'tomorrow');
  return (weekday - new Date(wall).getUTCDay() + 7) % 7 || (isPast ? 7 : 0);
}

export const AT_FORMS = '"2025-03-14 09:30", "18:00", "tomorrow 09:00", "friday 9am" or "in 20 minutes"';

/** What to write after `at:` for a time as it is typed in a command. A file cannot say "tomorrow". */
export function atFrom(typed: string, zone: string, now: number): string {
  const text = typed.trim().toLowerCase().replace(/\s+/g, ' ');
  if (/^in \d/.test(text) && text.slice(3).replace(SPAN, '').trim() === '') {
    const spans = [...text.matchAll(SPAN)].map(
      ([, amount, unit = '']) => Number(amount) * (SIZES[unit.charAt(0)] ?? 0),
    );
    return exactText(
      spans.reduce((sum, span) => sum + span, now),
      zone,
    );
  }

  const [, day, clock] = DAY_AND_CLOCK.exec(text) ?? [];
  const date = wallText(dayOf(now, zone) * DAY).slice(0, 10);
  const today = readDate(clock ? `${date} ${clock}` : '');
  const wall = 'iso' in today && today.iso.startsWith(`${date}T`) ? wallIn(today.iso) : undefined;
  if (wall !== undefined) {
    return wallText(wall + DAY * daysUntil(day, wall, wall + MINUTE <= wallOf(now, zone)));
  }

  const reading = readDate(typed);
  if ('iso' in reading) return reading.iso.replace(/T(\d\d:\d\d)(?::00(?!\.))?/, ' $1');
  const advice = reading.code === 'date-invalid' ? `write it as ${AT_FORMS}` : reading.advice;
  throw new CrewfoldError('usage', reading.code, `at is ${JSON.stringify(typed)}; ${advice}.`);
}
