import type { Team } from '../team.ts';
import type { Tool } from '../turns/tool.ts';
import type { Agent } from './agent.ts';
import { errorIn } from './definitions.ts';

/** What the user should hear of a definition before a turn uses it, a sentence each. */
export function faultsIn(team: Team, agent: Agent, _tools: readonly Tool[]): string[] {
  const broken = errorIn(team, agent.id);
  return broken ? [`${broken} Its last good version is used.`] : [];
}
