/** Due times from first principles: it reads the clocks of a zone every quarter of an hour, and knows no cron. */

export const QUARTER = 15 * 60_000;
export const [START, END] = [Date.UTC(2027, 0, 1), Date.UTC(2028, 0, 1)];

/** With `hour` absent it runs in every hour. `date` makes it a one-off. */
export interface Wish {
  zone: string;
  minutes: number[];
  hours?: number[] | undefined;
  weekdays?: number[] | undefined;
  day?: number | undefined;
  date?: string | undefined;
}

const readings = new Map<string, number[]>();

function clocksOf(timeZone: string): number[] {
  const format = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  const read = (_: unknown, step: number) =>
    Date.parse(`${format.format(START + step * QUARTER).replace(' ', 'T')}Z`);
  return (
    readings.set(timeZone, Array.from({ length: (END - START) / QUARTER + 1 }, read)).get(timeZone) ?? []
  );
}

function fits({ minutes, hours, weekdays, day, date }: Wish, reading: number): boolean {
  if (!minutes.includes((reading / 60_000) % 60)) return false;
  if (hours && !hours.includes(Math.floor(reading / 3_600_000) % 24)) return false;
  const shown = new Date(reading);
  if (date) return shown.toISOString().startsWith(date);
  return weekdays ? weekdays.includes(shown.getUTCDay()) : day === undefined || day === shown.getUTCDate();
}

/** A time of day is due when the clocks first reach or pass it. An hourly one is due whenever they show it. */
export function dueTimes(wish: Wish, after: number, until: number): number[] {
  const clocks = readings.get(wish.zone) ?? clocksOf(wish.zone);
  const times: number[] = [];
  const first = Math.max(Math.floor((after - START) / QUARTER) - 8, 0);
  let reached = (clocks[first] as number) - QUARTER;
  for (let step = first; START + step * QUARTER <= until; step++) {
    const shown = clocks[step] as number;
    let isDue = !wish.hours && fits(wish, shown);
    for (; wish.hours && reached < shown; reached += QUARTER) isDue ||= fits(wish, reached + QUARTER);
    if (isDue && START + step * QUARTER > after) times.push(START + step * QUARTER);
  }
  return times;
}
