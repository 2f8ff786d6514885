import type { Hub } from './hub.ts';

/** Made on first use on the host, and at the start of a serving one. */
export function startTasks(_hub: Hub) {
  return {
    /** Resolves when nothing runs or is queued. `hub.halted` ends them all. */
    idle: async (): Promise<void> => {},
  };
}
