import { z } from 'zod';
import { keyOf } from '../../team/background/wake.ts';
import { hindranceOf, wakingsInOutbox } from '../../team/watches/fire.ts';
import { conditionOf, type Watch, waitsFor } from '../../team/watches/watch.ts';
import type { Hub } from '../hub.ts';
import { answerTo, lackOf } from './needs.ts';
import { PROGRESS, type Progress, TOKEN } from './progress.ts';
import { errorsOf, needsOrNone } from './tidy.ts';

export const Standing = z.object({
  id: z.string(),
  path: z.string(),
  agent: z.string().nullable(),
  waitsFor: z.string().nullable().describe('Its condition, in plain words.'),
  state: z.enum([
    'watching',
    'needs-yes',
    'needs-token',
    'failing',
    'broken',
    'paused',
    'done',
    'archived',
    'no-agent',
  ]),
  why: z.string().nullable().describe('What stands in its way, or what the last check found.'),
  checked: z.string().nullable(),
  fired: z.string().nullable(),
});
export type Standing = z.infer<typeof Standing>;

type Verdict = { state: Standing['state']; why?: string | undefined };

/** What only the host knows. */
async function verdictOn(hub: Hub, watch: Watch, { trouble, remark }: Progress): Promise<Verdict> {
  if (hub.role !== 'host') return { state: 'watching', why: 'Only the host checks it, and knows more.' };
  for (const need of needsOrNone(hub, watch)) {
    const answer = answerTo(hub.site, need);
    if (answer ? answer.state === 'granted' : need.kind === 'address') continue;
    if (!answer && trouble) break;
    const unasked = `It asks for your yes at its first check: \`crewfold watch check ${watch.id}\`.`;
    return { state: 'needs-yes', why: answer ? lackOf(answer) : unasked };
  }
  if (watch.webhook && !(await hub.state.get(TOKEN + watch.id)))
    return { state: 'needs-token', why: `\`crewfold watch token ${watch.id}\` makes its token.` };
  if (trouble) return { state: 'failing', why: trouble };
  const off = hub.options.mode === 'serve' ? undefined : 'It is checked while `crewfold serve` runs.';
  return { state: 'watching', why: hub.history.pauseReason() ?? remark ?? off };
}

/** Every watch by id, with those whose file has never been readable. */
export async function standings(hub: Hub): Promise<Standing[]> {
  const view = hub.team.views.collection('watches');
  const errors = errorsOf(hub);
  const lastRuns = new Map<string, string | undefined>();
  for (const { key, at } of await hub.runs.all())
    if (key.includes('@w')) lastRuns.set(key.replace(/@.*/, '@'), at);
  const instant = (time?: number) => (time ? new Date(time).toISOString() : null);

  const rows: Standing[] = [];
  for (const id of [...new Set([...view.list().map(({ id }) => id), ...errors.keys()])].sort()) {
    const [watch, error] = [view.get(id), errors.get(id)];
    const stored = hub.role === 'host' ? await hub.state.get<Progress>(PROGRESS + id) : undefined;
    const progress = watch && stored?.condition === conditionOf(watch) ? stored : {};
    const { state, why = null } =
      error || !watch
        ? { state: 'broken' as const, why: error?.text }
        : ((await hindranceOf(hub, watch)) ?? (await verdictOn(hub, watch, progress)));
    const waiting = watch && wakingsInOutbox(hub.team, watch).at(-1)?.at;
    rows.push({
      ...{ id, path: error?.path ?? watch?.path ?? '', agent: watch?.agent ?? null },
      ...{ waitsFor: watch ? waitsFor(watch) : null, state, why, checked: instant(progress.checked) },
      fired: instant(progress.fired) ?? waiting ?? lastRuns.get(keyOf(id, '')) ?? null,
    });
  }
  return rows;
}
