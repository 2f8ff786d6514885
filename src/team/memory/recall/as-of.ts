import { CrewfoldError } from '../../../engine/errors.ts';
import { readDate } from '../../../engine/views/dates.ts';
import { momentOf, type Team } from '../../team.ts';
import { periodIn, plainOf } from './period.ts';

/** The day that `--as-of` means. A month, a week or a year stands for its last day. */
export function dayAsOf(team: Team, written: string): string {
  const reading = readDate(written);
  if ('iso' in reading) return reading.iso.slice(0, 10);
  const period = periodIn(written, momentOf(team, new Date()).date);
  if (period && /^[ .]*(?:in|on|в|на)? *$/.test(plainOf(written).replace(period.words, ''))) return period.to;
  const advice =
    reading.code === 'date-ambiguous'
      ? reading.advice
      : 'write a day as 2025-03-14, or a month as March 2025';
  throw new CrewfoldError('usage', reading.code, `Cannot answer as of "${written.slice(0, 80)}": ${advice}.`);
}
