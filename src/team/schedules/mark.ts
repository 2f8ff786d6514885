import { instantOf, nextAfter, type Rule, runsEveryHour, type Tally, tally } from './times.ts';
import { DAY, dayOf, MINUTE, wallOf, whenReached } from './wall-clock.ts';

/** Someone who writes 10:00 at twenty seconds past means now. */
export const GRACE = MINUTE;

/** How far the host has come with one schedule. */
export interface Mark {
  rule: Rule;
  /** It is enabled, and its agent is not archived. */
  isOn: boolean;
  /** When `next` was worked out. */
  since: number;
  /** The first due time that is not accounted for. */
  next?: number | undefined;
  /** What has come due, and has yet to run. */
  owed?: Tally | undefined;
  /** The latest due time that has run. */
  last?: number | undefined;
  /** Its `at` has run. */
  isSpent?: boolean | undefined;
}

export const isSameText = (a: Rule, b: Rule): boolean =>
  a.cron === b.cron && a.at === b.at && a.timezone === b.timezone;

export const isCurrent = (mark: Mark, rule: Rule, isOn: boolean): boolean =>
  mark.isOn === isOn && isSameText(mark.rule, rule) && mark.rule.zone === rule.zone;

/** Adds what has come due by `now` to what is owed. Returns the same mark if nothing has. */
export function collected(mark: Mark, now: number): Mark {
  const { rule, owed, last = Infinity } = mark;
  if (!mark.isOn || mark.isSpent) return mark;
  // The clock was set back. Times that come round again have the keys that they had, so none runs twice.
  if (now < mark.since) return { ...mark, since: now, next: nextAfter(rule, now) };
  if (mark.next === undefined || now < mark.next) return mark;
  const counted = Math.max(last <= now ? last : -Infinity, owed && owed.due <= now ? owed.due : -Infinity);
  const more = tally(rule, counted < mark.next ? mark.next : nextAfter(rule, counted), now);
  return {
    ...mark,
    since: now,
    next: nextAfter(rule, now),
    owed: more ? { due: more.due, count: more.count + (owed?.count ?? 0) } : owed,
  };
}

/** A host that was away for several due times runs the newest, once. */
export function paid({ owed, ...mark }: Mark): Mark {
  const last = Math.max(owed?.due ?? -Infinity, mark.last ?? -Infinity);
  const isSpent = mark.rule.at !== undefined && mark.next === undefined;
  return { ...mark, last, isSpent };
}

/** The mark once a schedule is new, has other times, or is switched on or off, all as of `from`. */
export function retimed(before: Mark | undefined, rule: Rule, isOn: boolean, from: number): Mark {
  const isSame = before !== undefined && isSameText(before.rule, rule);
  const blank = { rule, isOn, since: from, last: before?.last, isSpent: isSame && before.isSpent };
  if (!isOn || blank.isSpent) return blank;
  const old = before?.isOn ? collected(before, from) : undefined;
  // What a cron line owed still runs. A one-off that was given another time has been put off.
  const owed = old?.rule.cron === undefined ? undefined : old.owed;
  if (rule.at === undefined) return { ...blank, owed, next: nextAfter(rule, startOf(rule, old, from)) };

  const due = instantOf(rule.at, rule.zone);
  const wasAwaited = old?.rule.at === undefined ? undefined : (old.owed?.due ?? old.next);
  const holds = due >= from - GRACE || due === wasAwaited || (isSame && wasAwaited !== undefined);
  return { ...blank, owed, next: holds ? due : undefined };
}

/** A move to a zone further west is like a repeated hour: the times of day that have run do not run again. */
function startOf(rule: Rule, old: Mark | undefined, from: number): number {
  if (old?.last === undefined || old.last > from || rule.cron !== old.rule.cron) return from;
  if (runsEveryHour(rule.cron ?? '')) return from;
  return Math.max(from, whenReached(wallOf(old.last, old.rule.zone), rule.zone));
}

/** A one-off that never ran, and will not. */
export const hasLapsed = ({ rule, isOn, isSpent, next, owed }: Mark): boolean =>
  rule.at !== undefined && isOn && !isSpent && next === undefined && !owed;

/** Whether a cron line that had yet to run today was moved to a time that today has had already. */
export function losesToday(before: Mark | undefined, after: Mark): boolean {
  const { rule, since, last } = after;
  if (!before?.rule.cron || !rule.cron || !after.isOn || after.owed) return false;
  const isToday = (time: number | undefined, { zone }: Rule) =>
    time !== undefined && dayOf(time, zone) === dayOf(since, zone);
  if (!isToday(before.next, before.rule) || isToday(last, before.rule) || isToday(after.next, rule))
    return false;
  return isToday(nextAfter(rule, whenReached(dayOf(since, rule.zone) * DAY, rule.zone) - 1), rule);
}
