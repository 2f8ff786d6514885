import { z } from 'zod';
import { findAgent } from '../agents/definitions.ts';
import { DAY } from '../schedules/wall-clock.ts';
import { momentOf } from '../team.ts';
import type { Books } from '../turns/delivery.ts';
import { budgetOf, isCharged } from './budget.ts';

export const Usage = z.object({
  date: z.string().describe("The day on which the runs began, in the team's time zone."),
  agent: z.string().nullable().describe('Null for tasks that no agent ran.'),
  runs: z.int().describe('Turns, and rounds of tasks.'),
  tasks: z.int().describe('How many of them were rounds of tasks.'),
  background: z.int().describe('How many of them count against the budget.'),
  budget: z.int().nullable().describe("The agent's budget as it is today."),
  inputTokens: z.number(),
  outputTokens: z.number(),
});
type Usage = z.infer<typeof Usage>;

/** Newest day first. */
export async function usageOf({ team, runs }: Books, days: number, now = new Date()): Promise<Usage[]> {
  const today = Date.parse(momentOf(team, now).date);
  const first = new Date(today - (days - 1) * DAY).toISOString().slice(0, 10);
  const rows = new Map<string, Usage>();
  const counted = new Set<string>();
  for (const run of await runs.since(first)) {
    const { date, agent = null, task, inputTokens = 0, outputTokens = 0 } = run;
    // Messages that joined a turn have its id.
    const work = task ? run.key : run.turn;
    if (!work && inputTokens + outputTokens === 0) continue;
    const definition = agent && findAgent(team, agent);
    const row = rows.get(`${date}/${agent}`) ?? {
      ...{ date, agent, runs: 0, tasks: 0, background: 0, budget: definition ? budgetOf(definition) : null },
      ...{ inputTokens: 0, outputTokens: 0 },
    };
    rows.set(`${date}/${agent}`, row);
    row.inputTokens += inputTokens;
    row.outputTokens += outputTokens;
    if (!work || counted.has(work)) continue;
    counted.add(work);
    row.runs++;
    if (task) row.tasks++;
    else if (isCharged(run)) row.background++;
  }
  return [...rows.values()].sort(
    (a, b) => b.date.localeCompare(a.date) || String(a.agent).localeCompare(String(b.agent)),
  );
}
