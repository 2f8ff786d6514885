import type { Device } from '../device/device.ts';
import { CrewfoldError } from '../engine/errors.ts';
import type { StateStore } from '../engine/state/state-store.ts';
import type { Host } from '../team/setup/set-up.ts';

/** A `copy` is any folder that is neither: a clone, a copy, or one that was never set up. */
export type Role = 'host' | 'replica' | 'copy';

/** `init` claims a folder that has no host, and `take` claims any. */
export type Claim = 'init' | 'take';

/** Who the host is once the claim is made. What the device remembers outranks what the folder says. */
export function hostAfter(
  device: Device,
  named: Host | undefined,
  claim: Claim | undefined,
): Host | undefined {
  const { host: remembered, link } = device.data;
  const known = remembered ?? named;
  const isHost = !link && known?.device === device.id;
  if (claim === 'take' && !known && !link) {
    const message =
      'This folder has no team to take over. In a clone, check out its branch first, as in `git switch main`; for a new team, run `crewfold init`.';
    throw new CrewfoldError('not-found', 'no-team', message);
  }
  if (claim === 'take' && !isHost) {
    return { device: device.id, term: Math.max(remembered?.term ?? 0, named?.term ?? 0) + 1 };
  }
  return claim === 'init' && !known && !link ? { device: device.id, term: 1 } : known;
}

/** Nothing keeps a host's old merge bases current, so they would mislead it if it became a replica again. */
export async function forgetReplica(state: StateStore): Promise<void> {
  const prefix = 'replica/';
  const entries = await state.entries(prefix);
  if (entries.length > 0) await state.write(new Map(entries.map(([key]) => [prefix + key, undefined])));
}
