import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Milliseconds on a clock that every process on the machine shares. */
export const now = (): number => Number(process.hrtime.bigint()) / 1e6;

export async function timed<T>(work: () => T | Promise<T>): Promise<[ms: number, result: T]> {
  const start = now();
  const result = await work();
  return [now() - start, result];
}

/** By nearest rank, so that every figure is one that was measured. */
export function percentile(samples: readonly number[], rank: number): number {
  const sample = samples.toSorted((a, b) => a - b)[Math.ceil((rank / 100) * samples.length) - 1];
  if (sample === undefined) throw new Error('There are no samples.');
  return sample;
}

export const median = (samples: readonly number[]): number => percentile(samples, 50);

export async function until(
  what: string,
  holds: () => boolean | Promise<boolean>,
  { everyMs = 25, withinMs = 300_000 } = {},
): Promise<void> {
  const deadline = now() + withinMs;
  while (!(await holds())) {
    if (now() > deadline) throw new Error(`Timed out waiting until ${what}.`);
    if (everyMs > 0) await sleep(everyMs);
  }
}

export interface Plan {
  warmUp: number;
  samples: number;
  /** The rest before each sample, in which the one before can finish its background work. */
  gapMs?: number;
}

export type Sampler<T> = (round: number) => Promise<T>;

/** Takes samples from each side by turns, so that a slow moment of the machine falls on all alike. */
export async function byTurns<T>(
  { warmUp, samples, gapMs = 0 }: Plan,
  ...sides: (Sampler<T> | undefined)[]
): Promise<T[][]> {
  const taken = sides.map((): T[] => []);
  for (let round = 0; round < warmUp + samples; round++) {
    for (const [index, side] of sides.entries()) {
      if (!side) continue;
      await sleep(gapMs);
      const sample = await side(round);
      if (round >= warmUp) taken[index]?.push(sample);
    }
  }
  return taken;
}
