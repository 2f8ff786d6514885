import type { Fact } from './fact.ts';

/** Whether the fact was true on that day, `YYYY-MM-DD`, or else is now. One that waits for a yes never is. */
export function holds({ created, since = created, until, confirmed }: Fact, day?: string): boolean {
  if (confirmed === false) return false;
  if (day === undefined) return until === undefined;
  return (
    (since === undefined || since.slice(0, 10) <= day) && (until === undefined || day < until.slice(0, 10))
  );
}
