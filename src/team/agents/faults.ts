import { isNamedBy, mayHold } from '../skills/holders.ts';
import type { Team } from '../team.ts';
import type { Tool } from '../turns/tool.ts';
import type { Agent } from './agent.ts';
import { errorIn } from './definitions.ts';
import { knownPolicy, POLICIES } from './policy.ts';
import { unknownTools } from './tool-names.ts';

export interface Fault {
  field: string;
  code: string;
  message: string;
}

const MOST_NAMED = 8;

function quoted(names: readonly string[]): string {
  const shown = names.slice(0, MOST_NAMED).map((name) => JSON.stringify(name.slice(0, 80)));
  return shown.join(', ') + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '');
}

/** The fault of a field that holds these names, if it holds any. */
export const faultWith = (field: string, code: string, names: string[], rest: string): Fault[] =>
  names.length > 0 ? [{ field, code, message: `${field} has ${quoted(names)}, ${rest}` }] : [];

/** The names in a definition that stand for nothing. None of them grants anything. */
export function unknownNames(team: Team, agent: Agent, tools: readonly Tool[]): Fault[] {
  const known = `the tools are ${[...tools.map(({ name }) => name), 'web_search'].join(', ')}`;
  const skills = agent.skills ? team.views.collection('skills').list() : [];
  const lacking = (agent.skills ?? []).filter(
    (entry) =>
      entry.trim() !== '*' && !skills.some((skill) => isNamedBy(entry, skill) && mayHold(agent, skill)),
  );
  return [
    ...faultWith(
      'tools',
      'tool-unknown',
      unknownTools(agent.tools, tools),
      `which is no tool and grants nothing; ${known}`,
    ),
    ...faultWith(
      'disallowedTools',
      'tool-unknown',
      unknownTools(agent.disallowedTools, tools),
      `which is no tool, so the agent only reads until that is fixed; ${known}`,
    ),
    ...faultWith(
      'skills',
      'skill-unknown',
      lacking,
      "which is no skill of the team's or its own; see `crewfold list skills`",
    ),
    ...faultWith(
      'policy',
      'policy-unknown',
      knownPolicy(agent) ? [] : [agent.policy ?? ''],
      `which is no profile and counts as read-only; use one of ${POLICIES.join(', ')}`,
    ),
  ];
}

/** What the user should hear of a definition before a turn uses it, a sentence each. */
export function faultsIn(team: Team, agent: Agent, tools: readonly Tool[]): string[] {
  const broken = errorIn(team, agent.id);
  return [
    ...(broken ? [`${broken} Its last good version is used.`] : []),
    ...unknownNames(team, agent, tools).map(({ message }) => `In ${agent.path}, ${message}.`),
  ];
}
