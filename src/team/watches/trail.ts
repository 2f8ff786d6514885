import { keyOf } from '../background/wake.ts';

/**
 * What led to a change. A waking's `chain` lists the keys of the wakings before it and its own, and colleagues
 * and tasks pass it on. So a watch can tell what it set off itself, through any number of other agents.
 */
export interface Trail {
  chain?: string | undefined;
  hops?: number | undefined;
  outside?: boolean | undefined;
}

const MOST_KEYS = 40;

const keysIn = ({ chain }: Trail): string[] => chain?.split(' ') ?? [];

export const stemsFrom = (trail: Trail, watch: string): boolean =>
  keysIn(trail).some((key) => key.startsWith(keyOf(watch, '')));

export function joined(...trails: Trail[]): Trail {
  const keys = [...new Set(trails.flatMap(keysIn))].slice(-MOST_KEYS);
  return {
    chain: keys.join(' ') || undefined,
    hops: Math.max(0, ...trails.map(({ hops = 0 }) => hops)) || undefined,
    outside: trails.some(({ outside }) => outside) || undefined,
  };
}

/** Of what is done in answer to a message. */
export const trailAfter = ({ id, chain = id, hops = 0, outside }: Trail & { id?: string }): Trail => ({
  chain,
  hops: hops + 1,
  outside,
});
