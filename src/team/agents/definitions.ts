import type { Draft } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { pathFault } from '../../engine/files/paths.ts';
import { isListed, isSameName, settingsOf } from '../settings/lists.ts';
import type { Team } from '../team.ts';
import { type Agent, agents } from './agent.ts';
import { BUILT_IN_FILES, builtIn, definitionPath } from './built-ins.ts';

/** A file that is there but cannot be used may have been stricter, so the built-in does not stand in for it. */
function standIn(team: Team, id: string): Agent | undefined {
  if (!BUILT_IN_FILES.has(id) || !settingsOf(team) || team.views.collection('agents').get(id))
    return undefined;
  const isHidden =
    isListed(team, 'deleted', id) || team.queue.leavesOut(definitionPath(id)) || errorIn(team, id);
  return isHidden ? undefined : builtIn(id);
}

/** Every agent, by id, archived ones too. */
export function allAgents(team: Team): Agent[] {
  const own: Agent[] = team.views.collection('agents').list();
  const builtIns = [...BUILT_IN_FILES.keys()].flatMap((id) => standIn(team, id) ?? []);
  return builtIns.length === 0 ? own : [...own, ...builtIns].sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** By its id, or else by an id or a name in any letter case that fits only one. */
export function findAgent(team: Team, name: string): Agent | undefined {
  const exact = team.views.collection('agents').get(name) ?? standIn(team, name);
  if (exact) return exact;
  const all = allAgents(team);
  const byId = all.filter((it) => isSameName(name, it.id));
  const [alike, another] = byId.length > 0 ? byId : all.filter((it) => isSameName(name, it.name));
  return another ? undefined : alike;
}

/** As the file is at this moment, whether or not the watcher has reported its last save. Inside the queue, give the draft. */
export async function definitionOf(
  team: Team,
  name: string,
  from: Pick<Draft, 'read'> = team.queue,
): Promise<Agent> {
  const { queue } = team;
  const path = findAgent(team, name)?.path ?? definitionPath(name);
  if (!pathFault(path)) await from.read(path);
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
