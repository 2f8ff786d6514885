import type { Plan } from './plan.ts';
import { type Outcome, simulate } from './simulate.ts';

/** Drops every step that a failed run's fault does not need, and tells what is left. */
export async function explain(plan: Plan, failed: Outcome): Promise<string> {
  let [{ steps }, outcome] = [plan, failed];
  for (let before = Infinity; steps.length < before; ) {
    before = steps.length;
    for (let index = steps.length - 1; index >= 0; index--) {
      const fewer = steps.toSpliced(index, 1);
      const tried = await simulate({ ...plan, steps: fewer });
      if (tried.fault?.kind === failed.fault?.kind) [steps, outcome] = [fewer, tried];
    }
  }
  const { fault, story, files } = outcome;
  return [
    `SEED=${plan.seed} RUNS=1: ${fault?.kind}: ${fault?.detail}`,
    ...story,
    `The host ends with ${JSON.stringify(files)}`,
  ].join('\n  ');
}
