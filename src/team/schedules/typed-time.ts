import { CrewfoldError } from '../../engine/errors.ts';
import { readDate } from '../../engine/views/dates.ts';
import { wallIn } from './times.ts';
import { DAY, dayOf, exactText, HOUR, MINUTE, wallOf, wallText } from './wall-clock.ts';

const SIZES: Record<string, number> = { s: 1000, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const SPAN =
  /(\d{1,5}) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z])/g;

export const AT_FORMS = '"2025-03-14 09:30", "18:00", "tomorrow 09:00" or "in 20 minutes"';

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

  const [, day, clock] = /^(?:(today|tomorrow),? )?(?:at )?(.*)$/.exec(text) ?? [];
  const date = wallText(dayOf(now, zone) * DAY).slice(0, 10);
  const today = readDate(`${date} ${clock}`);
  const wall = 'iso' in today && today.iso.startsWith(`${date}T`) ? wallIn(today.iso) : undefined;
  if (wall !== undefined) {
    const isTomorrow = day ? day === 'tomorrow' : wall + MINUTE <= wallOf(now, zone);
    return wallText(isTomorrow ? wall + DAY : wall);
  }

  const reading = readDate(typed);
  if ('iso' in reading) return reading.iso.replace(/T(\d\d:\d\d)(?::00(?!\.))?/, ' $1');
  const advice = reading.code === 'date-invalid' ? `write it as ${AT_FORMS}` : reading.advice;
  throw new CrewfoldError('usage', reading.code, `at is ${JSON.stringify(typed)}; ${advice}.`);
}
