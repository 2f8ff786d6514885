import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Agent } from '../agents/agent.ts';
import { definitionOf, findAgent } from '../agents/definitions.ts';
import { policyOf } from '../agents/policy.ts';
import { AgentId, type Clearance, defineOperation } from '../bots/operation.ts';
import { patch } from '../bots/patch.ts';
import type { Team } from '../team.ts';
import { findSkill, isWantedBy, mayHold } from './holders.ts';
import type { Skill } from './skill.ts';

export const SkillId = z
  .string('say which skill')
  .trim()
  .min(1, 'say which skill')
  .max(200)
  .describe("A skill's id.");

function skillNamed(team: Team, name: string): Skill {
  const skill = findSkill(team, name);
  if (skill) return skill;
  throw new CrewfoldError(
    'not-found',
    'no-skill',
    `There is no skill "${name}". See \`crewfold list skills\`.`,
  );
}

const basis = (team: Team, { skill }: { skill: string }) => findSkill(team, skill)?.holders;

export const give = defineOperation({
  name: 'skills/give',
  summary: 'Keep a skill for these agents alone.',
  input: z.strictObject({ skill: SkillId, agents: z.array(AgentId).min(1, 'say which agents').max(200) }),
  title: ({ skill, agents }) => `Give the skill ${skill} to ${agents.join(', ')}`,
  clearance(team, asker, input): Clearance {
    const skill = skillNamed(team, input.skill);
    const isGrave = (agent: Agent | undefined) =>
      agent &&
      (!isWantedBy(agent, skill) ||
        policyOf(agent) !== 'standard' ||
        (agent.id === asker.id && !mayHold(asker, skill)));
    return input.agents.some((name) => isGrave(findAgent(team, name))) ? 'card' : 'main';
  },
  basis,
  async apply(work, input) {
    const skill = skillNamed(work.team, input.skill);
    const holders = new Set<string>();
    for (const name of input.agents) {
      const agent = await definitionOf(work.team, name, work.draft);
      holders.add(agent.id);
      if (!isWantedBy(agent, skill))
        await patch(work, agent.path, { skills: [...(agent.skills ?? []), skill.id] });
    }
    await patch(work, skill.path, { holders: [...holders] });
    return skill.id;
  },
});

export const share = defineOperation({
  name: 'skills/share',
  summary: 'Return a skill to the whole team.',
  input: z.strictObject({ skill: SkillId }),
  title: ({ skill }) => `Share the skill ${skill} with the team`,
  // No agent gains a skill on its own say.
  clearance: (team, asker, { skill }) => (mayHold(asker, skillNamed(team, skill)) ? 'main' : 'card'),
  basis,
  async apply(work, input) {
    const { id, path } = skillNamed(work.team, input.skill);
    await patch(work, path, { holders: undefined });
    return id;
  },
});
