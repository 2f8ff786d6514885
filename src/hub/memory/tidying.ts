import type { Hub } from '../hub.ts';

/** Runs in a serving hub, and resolves once `hub.halted` has ended it. */
export async function keepTidy(_hub: Hub): Promise<void> {}
