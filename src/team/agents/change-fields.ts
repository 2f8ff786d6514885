import type { Team } from '../team.ts';
import type { Agent } from './agent.ts';

/** Patches a definition for the user. A key may be a dotted path, and `undefined` removes it. */
export async function changeFields(team: Team, agent: Agent, fields: Record<string, unknown>): Promise<void> {
  await team.set(agent.path, fields);
}
