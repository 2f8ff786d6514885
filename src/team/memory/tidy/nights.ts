import { nextAfter, tally } from '../../schedules/times.ts';
import { HOUR, MINUTE, wallOf, wallText } from '../../schedules/wall-clock.ts';

export const DEFAULT_TIME = '03:00';
/** After a start or a waking the network may be down, and the user has other things to ask for. */
export const SETTLING_MS = 5 * MINUTE;

/** The newest night whose time, `HH:MM`, has come since `after`. It is named by the date of its evening. */
export function nightDue(time: string, zone: string, after: number, now: number): string | undefined {
  const [hour, minute] = time.split(':').map(Number);
  const rule = { cron: `${minute} ${hour} * * *`, zone };
  const due = tally(rule, nextAfter(rule, after), now)?.due;
  return due === undefined ? undefined : wallText(wallOf(due, zone) - 12 * HOUR).slice(0, 10);
}
