import { expect, onTestFinished, test, vi } from 'vitest';
import { planFor } from './plan.ts';
import { type Fault, simulate } from './simulate.ts';

const RULES = {
  'insertions at one place are both kept': 'lost',
  'a change that both sides made counts once': 'doubled',
  'the losing side of an overlap goes to the inbox': 'lost',
} satisfies Record<string, Fault['kind']>;
const SEEDS = 300;

const broken = vi.hoisted(() => new Set<keyof typeof RULES>());

vi.mock(import('../../src/engine/merge/insertions.ts'), async (original) => {
  const real = await original();
  const uniteLines: typeof real.uniteLines = (ours, theirs) =>
    broken.has('insertions at one place are both kept') ? ours : real.uniteLines(ours, theirs);
  return { ...real, uniteLines };
});

vi.mock(import('../../src/engine/merge/lists.ts'), async (original) => {
  const real = await original();
  const mergeLists: typeof real.mergeLists = (base, ours, theirs, keyOf) =>
    broken.has('a change that both sides made counts once')
      ? [...ours, ...theirs.filter((item) => !base.map(keyOf).includes(keyOf(item)))]
      : real.mergeLists(base, ours, theirs, keyOf);
  return { ...real, mergeLists };
});

vi.mock(import('../../src/engine/merge/merge.ts'), async (original) => {
  const real = await original();
  const mergeContent: typeof real.mergeContent = (...versions) => ({
    ...real.mergeContent(...versions),
    ...(broken.has('the losing side of an overlap goes to the inbox') && { overlaps: [] }),
  });
  return { ...real, mergeContent };
});

test.each(Object.keys(RULES) as (keyof typeof RULES)[])(
  'the simulation fails without the rule that %s',
  async (rule) => {
    onTestFinished(() => broken.clear());
    broken.add(rule);
    let seed = 1;
    while (seed <= SEEDS && (await simulate(planFor(seed))).fault?.kind !== RULES[rule]) seed++;
    expect(seed).toBeLessThanOrEqual(SEEDS);

    broken.clear();
    expect((await simulate(planFor(seed))).fault).toBeUndefined();
  },
);
