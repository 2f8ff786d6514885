import type { Agent } from '../agents/agent.ts';
import { isSameName } from '../settings/lists.ts';
import type { Team } from '../team.ts';
import type { Skill } from './skill.ts';

export const isShared = ({ holders = ['*'] }: Skill): boolean => holders.includes('*');

/** By id alone, since an agent chooses its own name. */
export const mayHold = ({ id }: Agent, skill: Skill): boolean =>
  isShared(skill) || (skill.holders ?? []).some((holder) => isSameName(holder, id));

export const isNamedBy = (entry: string, { id, name }: Skill): boolean =>
  isSameName(entry.trim(), id) || isSameName(entry.trim(), name);

/** Whether the agent's own `skills` list lets it through. */
export const isWantedBy = ({ skills = ['*'] }: Agent, skill: Skill): boolean =>
  skills.some((entry) => entry.trim() === '*' || isNamedBy(entry, skill));

/** The skills that an agent can load. */
export const skillsOf = (team: Team, agent: Agent): Skill[] =>
  team.views
    .collection('skills')
    .list({ where: (skill) => mayHold(agent, skill) && isWantedBy(agent, skill) });

/** Those of them that the whole team does not have, which its colleagues are told of. */
export const ownSkillsOf = (team: Team, agent: Agent): Skill[] =>
  team.views
    .collection('skills')
    .list({ where: (skill) => !isShared(skill) && mayHold(agent, skill) && isWantedBy(agent, skill) });

/** By its id, or else by an id or a name in any letter case. */
export const findSkill = (team: Team, name: string): Skill | undefined =>
  team.views.collection('skills').get(name) ??
  team.views.collection('skills').list({ where: (skill) => isNamedBy(name, skill), limit: 1 })[0];
