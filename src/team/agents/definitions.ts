import { CrewfoldError } from '../../engine/errors.ts';
import { pathFault } from '../../engine/files/paths.ts';
import type { Team } from '../team.ts';
import { type Agent, agents } from './agent.ts';

/** Every agent, by id, archived ones too. */
export const allAgents = (team: Team): Agent[] => team.views.collection('agents').list();

/** By its id, or by an id or name in any letter case that fits only one. */
export function findAgent(team: Team, name: string): Agent | undefined {
  const exact = team.views.collection('agents').get(name);
  if (exact) return exact;
  const [alike, another] = allAgents(team).filter((it) =>
    [it.id, it.name].some((as) => as?.toLowerCase() === name.toLowerCase()),
  );
  return another ? undefined : alike;
}

/** As the file is at this moment, whether or not the watcher has reported its last save. Not inside the queue. */
export async function definitionOf(team: Team, name: string): Promise<Agent> {
  const { queue } = team;
  const path = findAgent(team, name)?.path ?? `agents/${name}.md`;
  if (!pathFault(path)) await queue.read(path);
  const agent = findAgent(team, name);
  if (agent) return agent;
  const broken =
    errorIn(team, name) ?? (queue.leavesOut(path) && !pathFault(path) ? queue.refusal(path) : undefined);
  if (broken) throw new CrewfoldError('failed', 'unreadable-file', broken);
  const message = `There is no agent "${name}". See \`crewfold list agents\`, or write ${path}.`;
  throw new CrewfoldError('not-found', 'no-agent', message);
}

/** Why an agent's file cannot be read now, as a sentence. */
export function errorIn(team: Team, id: string): string | undefined {
  const isIts = (path: string) => agents.matches(path) && agents.idOf(path) === id;
  const error = team.views.diagnostics('agents').find((it) => it.severity === 'error' && isIts(it.path));
  return error && `${error.path} cannot be read at line ${error.line}: ${error.message.replace(/\.?$/, '.')}`;
}
