import type { Fact } from './fact.ts';

type Dated = Pick<Fact, 'created' | 'since' | 'until' | 'replacedBy' | 'confirmed'>;

const EARLIEST_ZONE_MS = 14 * 3_600_000;

/** The date where it is latest, so that what was retired today is retired in every time zone. */
const today = () => new Date(Date.now() + EARLIEST_ZONE_MS).toISOString().slice(0, 10);

/** The first day on which it is no longer true. One that is unknown is empty, and so comes before every day. */
export function endOf({ until, replacedBy }: Dated): string | undefined {
  if (until === undefined) return replacedBy === undefined ? undefined : '';
  const day = until.slice(0, 10);
  return new Date(day).toJSON()?.startsWith(`${day}T`) ? day : '';
}

/** When a fact was learnt says nothing of its start if it had ended before. */
export function startOf(fact: Dated): string | undefined {
  const [learnt, end] = [fact.created?.slice(0, 10), endOf(fact)];
  return fact.since?.slice(0, 10) ?? (learnt && end && end < learnt ? undefined : learnt);
}

/** Such a fact is a plan. It is recalled already, and must be shown with its date. */
export const isToCome = (since: string | undefined): boolean => (since ?? '').slice(0, 10) > today();

/** Whether the fact was true on that day, `YYYY-MM-DD`, or else is now. One that waits for a yes never is. */
export function holds(fact: Dated, day?: string): boolean {
  if (fact.confirmed === false) return false;
  const end = endOf(fact);
  if (end !== undefined && end <= (day ?? today())) return false;
  return day === undefined || (startOf(fact) ?? '') <= day;
}

export const standingOf = (fact: Dated): 'true' | 'past' | 'waiting' =>
  !holds({ ...fact, confirmed: true }) ? 'past' : fact.confirmed === false ? 'waiting' : 'true';
