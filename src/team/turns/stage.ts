import type { BrainTool } from '../../brains/brain.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import type { History } from '../../engine/history/history.ts';
import type { Watching } from '../../workbench/workbench.ts';
import { findAgent } from '../agents/definitions.ts';
import type { Chains } from '../colleagues/chain.ts';
import type { Machines } from '../machines/machines.ts';
import type { Hit, Question } from '../memory/recall/rank.ts';
import type { Runner } from '../tasks/runner.ts';
import type { Team } from '../team.ts';
import type { Runs } from './runs.ts';
import type { Surroundings, Told } from './situation.ts';
import type { Conceal } from './toolbox.ts';

/** What turns need from the hub. */
export interface Stage {
  team: Team;
  history: History;
  runs: Runs;
  machines: Machines;
  chains: Chains;
  conceal: Conceal;
  /** The hub is stopping. */
  halted: AbortSignal;
  /** It starts the host's tasks, if nothing has yet. */
  tasks(): Runner;
  /** On the host. */
  approvedFolders(): string[];
  webTools(watching: Watching): Promise<BrainTool[]>;
  recall(question: Question): Promise<{ hits: Hit[]; warnings: string[] }>;
  around(agent: string): Promise<Surroundings>;
  /** By agent and conversation. */
  told: Map<string, Told[]>;
}

export const toldKey = (agent: string, conversation: string): string => `${agent}/${conversation}`;

export function whyAway(
  { team, machines }: Pick<Stage, 'team' | 'machines'>,
  id: string,
): string | undefined {
  const agent = findAgent(team, id);
  return agent && machines.whyAway(agent);
}

/** While git has other files in the folder, what a turn wrote would land among those. */
export function checkNotPaused({ history }: Stage): void {
  const paused = history.pauseReason();
  if (paused) throw new CrewfoldError('unavailable', 'history-paused', `Turns are paused. ${paused}`);
}

/** Resolves when the pause is over, or on an abort. */
export async function resumed({ history }: Stage, signal: AbortSignal): Promise<void> {
  while ((history.pauseReason() || history.gitIsWorking()) && !signal.aborted) {
    await new Promise<void>((resolve) => {
      const end = () => {
        stopListening();
        signal.removeEventListener('abort', end);
        resolve();
      };
      const stopListening = history.onResume(end);
      signal.addEventListener('abort', end);
    });
  }
}
