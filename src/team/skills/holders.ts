import type { Agent } from '../agents/agent.ts';
import type { Team } from '../team.ts';
import type { Skill } from './skill.ts';

/** The skills that an agent can load. */
export const skillsOf = (team: Team, _agent: Agent): Skill[] => team.views.collection('skills').list();

/** Those of them that the whole team does not have, which its colleagues are told of. */
export const ownSkillsOf = (_team: Team, _agent: Agent): Skill[] => [];
