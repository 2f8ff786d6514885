import type { Hub } from './hub.ts';
import { Keeper } from './watches/keeper.ts';

/** Runs in a serving hub, and resolves once `hub.halted` has ended it. */
export const keepWatches = (hub: Hub): Promise<void> => new Keeper(hub).run();
