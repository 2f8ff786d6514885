import type { BrainRequest } from '../../brains/brain.ts';
import type { RelayEvent } from '../../brains/brains.ts';
import type { Scope, Watching, Workbench } from '../../workbench/workbench.ts';
import type { Agent } from '../agents/agent.ts';

/** The host, and the paired devices that offer it their brains and folders. A bound agent gets only its own. */
export interface Machines {
  /** Why the agent cannot run now, if no machine of its own is online. Its work waits until one is. */
  whyAway(agent: Agent, machine?: string): string | undefined;
  /** Calls back when a machine comes or goes. Returns a way to stop. */
  subscribe(listener: () => void): () => void;
  /** As `Brains.think`. A task that nobody owns has no agent. */
  think(
    agent: Agent | undefined,
    wanted: string[] | undefined,
    request: BrainRequest,
  ): AsyncIterable<RelayEvent>;
  /** On the machine that is named, or else on the first that the agent may use. An empty `folder` asks for a scratch one. */
  workbench(
    agent: Agent | undefined,
    machine: string | undefined,
    scope: Scope,
    watching: Watching,
  ): Promise<Workbench>;
}
