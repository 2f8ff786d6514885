import { z } from 'zod';
import type { Desk } from './desk.ts';
import { type Entry, isOn } from './entry.ts';
import { type Mark, retimed } from './mark.ts';
import { openBook } from './recall.ts';
import { reckon } from './reckon.ts';
import { faultsNow } from './scheduler.ts';
import { timesFrom } from './times.ts';
import { ruleInWords, timeInWords } from './words.ts';

const Time = z.object({
  at: z.string().describe('ISO 8601, in UTC.'),
  words: z.string().describe("In the schedule's time zone, as in `tomorrow at 09:00, in 15 hours`."),
});

export const Row = z.object({
  id: z.string(),
  agent: z.string(),
  state: z
    .enum(['on', 'paused', 'archived', 'no-agent', 'done', 'past', 'broken'])
    .describe('`done` is a one-off that ran, and `past` has no time left. `broken` has never been readable.'),
  rule: z.string().describe('In words.'),
  timezone: z.string(),
  prompt: z.string(),
  overdue: Time.optional().describe('A time that has come, and runs as soon as the host can.'),
  next: z.array(Time),
  problems: z.array(z.string()),
});
export type Row = z.infer<typeof Row>;

/** Where each schedule stands, as the host's next look would find. It changes nothing. */
export async function standings(desk: Desk, entries: Entry[], now: number) {
  const { marks } = reckon(desk, await openBook(desk, entries, now), entries, now);
  const found = [];
  for (const entry of entries) {
    const mark = marks.get(entry.id) as Mark;
    found.push({ entry, mark, faults: await faultsNow(desk, entry, mark, now) });
  }
  return found;
}

/** With no mark, it is taken as if it had been written just now. */
export async function rowOf(
  entry: Entry,
  now: number,
  count: number,
  mark = retimed(undefined, entry.rule, isOn(entry), now),
): Promise<Omit<Row, 'problems'>> {
  const { id, agent, rule, prompt, standing } = entry;
  const timeOf = (it: number) => ({ at: new Date(it).toISOString(), words: timeInWords(it, rule.zone, now) });
  const isOver = standing === 'on' && mark.next === undefined && !mark.owed;
  return {
    ...{ id, agent },
    state: mark.isSpent ? 'done' : isOver ? 'past' : standing,
    rule: await ruleInWords(rule),
    ...{ timezone: rule.zone, prompt },
    overdue: mark.owed && timeOf(mark.owed.due),
    next: timesFrom(rule, mark.next, count).map(timeOf),
  };
}
