import type { BrainRequest, Wish } from '../../brains/brain.ts';
import type { Preview, RelayEvent } from '../../brains/brains.ts';
import { partsOf } from '../../brains/lenders.ts';
import type { Scope, Watching, Workbench } from '../../workbench/workbench.ts';
import type { Agent } from '../agents/agent.ts';

/** The host, or a paired device. */
export interface Machine {
  id: string;
  name: string;
  host: boolean;
  online: boolean;
  /** What it offers, or last offered. The host needs no offer, and has no folders here. */
  brains: string[];
  folders: string[];
}

export interface PlacedWorkbench extends Workbench {
  /** Where it is open. */
  readonly machine: Pick<Machine, 'id' | 'name' | 'host'>;
  /** Aborted, with a `CrewfoldError`, if its machine goes away or withdraws the folder. The work cannot go on. */
  readonly lost: AbortSignal;
}

/**
 * The host, and the paired devices that offer it their brains and folders. A bound agent gets only its own. A task
 * that nobody owns has no agent. A machine is named as the user typed it: by name, by id, or as `local`.
 */
export interface Machines {
  list(): Machine[];
  /** Throws if waiting would not help: no one machine has that name, or the agent may not use it. */
  find(agent: Agent | undefined, machine: string): Machine;
  /** The names of the machines that the agent runs on, for its instructions. */
  homeOf(agent: Agent): string;
  /**
   * Why the work cannot run now, if the machine that is named, or every machine that could think for a bound agent,
   * is away. It waits until that changes. `wanted` is by default the list for the agent's dialog.
   */
  whyAway(agent: Agent | undefined, machine?: string, wanted?: string[]): string | undefined;
  /** Calls back when a machine comes, goes, is renamed or changes its offer. Returns a way to stop. */
  subscribe(listener: () => void): () => void;
  /** As `Brains.think`. */
  think(
    agent: Agent | undefined,
    wanted: string[] | undefined,
    request: BrainRequest,
  ): AsyncIterable<RelayEvent>;
  /** As `Brains.preview`. */
  preview(
    agent: Agent,
    wanted: string[] | undefined,
    request: Wish & { instructions: string },
  ): Promise<Preview>;
  /** On the machine that is named, or else on the first that the agent may use. An empty `folder` asks for a scratch one. */
  workbench(
    agent: Agent | undefined,
    machine: string | undefined,
    scope: Scope,
    watching: Watching,
  ): Promise<PlacedWorkbench>;
}

/** The machine in a name such as `claude-code@laptop`. */
export const machineOfBrain = (brain: string | undefined): string | undefined =>
  brain === undefined ? undefined : partsOf(brain).machine;
