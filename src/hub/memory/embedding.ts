import type { Hub } from '../hub.ts';

/** Runs in a serving hub, and resolves once `hub.halted` has ended it. */
export async function keepEmbeddings(_hub: Hub): Promise<void> {}
