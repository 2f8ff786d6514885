import { z } from 'zod';
import type { Agent } from '../agents/agent.ts';
import { allAgents } from '../agents/definitions.ts';
import { Face, faceOf } from '../agents/face.ts';
import { botIndex } from '../layout.ts';
import { ownSkillsOf } from '../skills/holders.ts';
import type { Team } from '../team.ts';
import { isPinned, mainBot, STANDINGS, seatedBots, standingOf } from './roster.ts';

export const AgentFacts = z.object({
  standing: z.enum(STANDINGS),
  builtIn: z.literal(true).optional().describe('It has no file, and comes with Crewfold.'),
});

export const BotFacts = z.object({
  name: z.string(),
  description: z.string().optional(),
  avatar: Face,
  main: z.boolean(),
  pinned: z.boolean(),
  ownSkills: z.array(z.string()),
});

export const listAgents = (team: Team) =>
  allAgents(team).map((agent) => ({ ...agent, standing: standingOf(team, agent.id) }));

/** The bots that have a seat. A bot writes its own index, so nothing in that can pass for a fact about it. */
export function listBots(team: Team) {
  const main = mainBot(team);
  return seatedBots(team).map((agent: Agent) => {
    const { id, name = id, description } = agent;
    const { path = botIndex(id), title, body = '' } = team.views.collection('bots').get(id) ?? {};
    const ownSkills = ownSkillsOf(team, agent).map((skill) => skill.id);
    const facts = {
      name,
      description,
      avatar: faceOf(agent),
      main: id === main,
      pinned: isPinned(team, id),
      ownSkills,
    };
    return { id, path, ...facts, title, body };
  });
}
