import { expect, onTestFinished, test, vi } from 'vitest';
import * as marks from '../../../src/team/schedules/mark.ts';
import * as clocks from '../../../src/team/schedules/wall-clock.ts';
import { liveYear } from './year.ts';

const FIRST_SEED = Number(process.env.SEED ?? 1);
const SEEDS = Array.from({ length: Number(process.env.RUNS ?? 1) }, (_, index) => FIRST_SEED + index);

test.each(SEEDS)('a year of 100 schedules fires nothing twice and drops nothing (seed %i)', async (seed) => {
  const { faults, due, onTime, late, missed } = await liveYear(seed);
  if (process.env.RUNS) console.log({ seed, due, onTime, late, missed });
  expect(faults.slice(0, 10)).toEqual([]);
  expect(onTime).toBeGreaterThan(5000);
  expect(Math.min(late, missed)).toBeGreaterThan(0);
});

const { retimed } = marks;
const { whenReached } = clocks;

test.each([
  [
    'forgets what was owed when it is moved',
    'dropped',
    () =>
      vi
        .spyOn(marks, 'retimed')
        .mockImplementation((...given) => ({ ...retimed(...given), owed: undefined })),
  ],
  [
    'takes the second pass of a repeated hour',
    'not due',
    () =>
      vi
        .spyOn(clocks, 'whenReached')
        .mockImplementation((wall, zone) => clocks.instantsOf(wall, zone).at(-1) ?? whenReached(wall, zone)),
  ],
])('the year catches a rule that %s', async (_rule, fault, sabotage) => {
  const spy = sabotage();
  onTestFinished(() => spy.mockRestore());
  expect((await liveYear(1)).faults.join('\n')).toContain(fault);
});
