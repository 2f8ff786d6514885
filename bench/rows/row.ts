import { percentile } from '../harness/timing.ts';
import type { Workbench } from '../workbench.ts';

export type Unit = 'ms' | 'bytes';

/** Upper limits on the ratio to the peer, or with `absolute` on Crewfold's own figure. */
export interface Target {
  must: number;
  goal: number;
  absolute?: boolean;
}

export interface Result {
  measure: string;
  unit: Unit;
  crewfold: number;
  peer: { name: string; value: number | undefined };
  samples: number;
  target?: Target;
  note?: string;
}

export type Row = (bench: Workbench) => Promise<Result[]>;

export interface Comparison extends Pick<Result, 'measure' | 'target' | 'note'> {
  peer: string;
  ours: number[];
  /** Empty if the peer was not measured. */
  theirs: number[];
}

export function timesAt(rank: number, { measure, peer, ours, theirs, ...rest }: Comparison): Result {
  return {
    measure: `${measure}, p${rank}`,
    unit: 'ms',
    crewfold: percentile(ours, rank),
    peer: { name: peer, value: theirs.length > 0 ? percentile(theirs, rank) : undefined },
    samples: ours.length,
    ...rest,
  };
}

export type Folders = readonly [first: string, second: string];

export const DIRECTIONS = [
  { direction: 'host to replica', ordered: (folders: Folders): Folders => folders },
  { direction: 'replica to host', ordered: ([host, replica]: Folders): Folders => [replica, host] },
];
