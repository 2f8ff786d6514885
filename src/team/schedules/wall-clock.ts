export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** What the clocks of a zone show, as the instant at which UTC shows the same. */
export type Wall = number;

const formats = new Map<string, Intl.DateTimeFormat>();

function offsetAt(instant: number, timeZone: string): number {
  const format =
    formats.get(timeZone) ?? new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  formats.set(timeZone, format);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(instant)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}

export const wallOf = (instant: number, zone: string): Wall => instant + offsetAt(instant, zone);

/** Counted from 1970, by the zone's calendar. */
export const dayOf = (instant: number, zone: string): number => Math.floor(wallOf(instant, zone) / DAY);

/** When the clocks show this: never in a skipped hour, and twice in a repeated one. Earliest first. */
export function instantsOf(wall: Wall, zone: string): number[] {
  const [before, after] = [wall - offsetAt(wall - DAY, zone), wall - offsetAt(wall + DAY, zone)];
  return before === after ? [before] : [before, after].filter((it) => wallOf(it, zone) === wall);
}

/** The first instant at which the clocks have reached this time. For a skipped time, that is when they jump. */
export function whenReached(wall: Wall, zone: string): number {
  const [first] = instantsOf(wall, zone);
  if (first !== undefined) return first;
  let instant = Math.floor((wall - offsetAt(wall + DAY, zone)) / MINUTE) * MINUTE;
  while (wallOf(instant, zone) < wall) instant += MINUTE;
  return instant;
}

/** As `2025-03-14 09:30`, with seconds only if it has any. */
export const wallText = (wall: Wall): string =>
  new Date(wall).toISOString().slice(0, -5).replace('T', ' ').replace(/:00$/, '');

/** With its offset, so that it names one instant in any zone. */
export function exactText(instant: number, zone: string): string {
  const offset = offsetAt(instant, zone);
  const size = new Date(Math.abs(offset)).toISOString().slice(11, 16);
  return `${wallText(instant + offset)}${offset < 0 ? '-' : '+'}${size}`;
}
