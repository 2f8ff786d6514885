import { vi } from 'vitest';
import type { Chance } from './chance.ts';

/** Runs `work` with a clock that only `pass` moves, and with every random id drawn from `chance`. */
export async function inSimulatedTime<T>(chance: Chance, work: () => Promise<T>): Promise<T> {
  vi.useFakeTimers({
    now: new Date('2030-01-01T00:00:00Z'),
    toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date', 'performance'],
  });
  // Not spies, which would remember every call of a long run.
  const real = { random: Math.random, randomUUID: crypto.randomUUID };
  Math.random = () => chance.fraction();
  crypto.randomUUID = () => chance.uuid();
  try {
    return await work();
  } finally {
    Math.random = real.random;
    crypto.randomUUID = real.randomUUID;
    vi.clearAllTimers();
    vi.useRealTimers();
  }
}

/** Moves the clock on, and runs everything that falls due. */
export async function pass(ms: number): Promise<void> {
  await vi.advanceTimersByTimeAsync(ms);
}

export const after = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
