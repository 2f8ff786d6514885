import { expect, test } from 'vitest';
import { explain } from './explain.ts';
import { planFor } from './plan.ts';
import { simulate } from './simulate.ts';

const FIRST = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 100);
const EXPLAINED = Number(process.env.EXPLAINED ?? 3);

test('a seed always gives the same run', async () => {
  for (const seed of [1, 2, 3]) expect(await simulate(planFor(seed))).toEqual(await simulate(planFor(seed)));
});

test('an edit whose acknowledgement was lost with the state of the host is not merged a second time', async () => {
  expect((await simulate(planFor(8183))).fault).toBeUndefined();
});

test(
  'whatever befalls three to five devices, they end alike, keep every word once, and come to rest',
  async () => {
    const failures: string[] = [];
    const explanations: string[] = [];
    for (let seed = FIRST; seed < FIRST + RUNS; seed++) {
      const plan = planFor(seed);
      const outcome = await simulate(plan);
      if (!outcome.fault) continue;
      failures.push(`${seed} ${outcome.fault.kind}`);
      if (explanations.length < EXPLAINED) explanations.push(await explain(plan, outcome));
    }
    const summary = `${failures.length} of ${RUNS} seeds failed: ${failures.join(', ')}`;
    expect(failures.length, [summary, ...explanations].join('\n\n')).toBe(0);
  },
  120_000 + 1000 * RUNS,
);
