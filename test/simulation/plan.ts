import { Chance } from './chance.ts';
import { EDITS } from './texts.ts';

/** How often each kind of trouble comes, beside saves. A run has only some kinds, so that none hides another. */
const TROUBLES = {
  rename: 3,
  'move folder': 1,
  'hasty rename': 2,
  delete: 2,
  'delete everything': 0.5,
  partition: 3,
  stall: 3,
  crash: 3,
  'lose state': 1,
  'restore state': 1,
  'restore device': 1,
};
export type Trouble = keyof typeof TROUBLES;
export type Kind = (typeof EDITS)[number] | Trouble | 'recover' | 'back up' | 'answer';

export interface Step {
  kind: Kind;
  /** 0 is the host. */
  device: number;
  /** These two choose the file, the place in it, and the like. */
  which: number;
  at: number;
  /** The milliseconds until the next step. */
  wait: number;
}

export interface Plan {
  seed: number;
  devices: number;
  steps: Step[];
}

export function planFor(seed: number): Plan {
  const chance = new Chance(seed);
  const devices = 3 + chance.below(3);
  const troubles = Object.entries(TROUBLES).filter(() => chance.below(5) < 2) as [Kind, number][];
  const weights: [Kind, number][] = [
    ...EDITS.map((edit): [Kind, number] => [edit, 3]),
    ...troubles,
    ['recover', 4],
    ['back up', 1],
    ['answer', 1],
  ];
  const kinds = weights.flatMap(([kind, weight]) => Array<Kind>(2 * weight).fill(kind));
  const steps = Array.from({ length: 20 + chance.below(30) }, () => ({
    kind: chance.pick(kinds),
    device: chance.below(devices),
    which: chance.below(60),
    at: chance.below(60),
    wait: chance.pick([0, 0, 1, 3, 8, 20, 50, 120, 400, 2500]),
  }));
  return { seed, devices, steps };
}
