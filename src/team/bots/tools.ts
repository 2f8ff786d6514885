import { z } from 'zod';
import { Amend, edit } from '../agents/edit.ts';
import { Looks, Powers } from '../agents/profile.ts';
import { request } from '../cards/request.ts';
import { give, SkillId, share } from '../skills/give.ts';
import { loadSkill } from '../skills/load-skill.ts';
import { defineTool, type Place, type Tool } from '../turns/tool.ts';
import { add } from './add.ts';
import { remove } from './delete.ts';
import { AgentId, type Operation } from './operation.ts';
import { mainBot } from './roster.ts';
import { archive, makeMain, pin, promote, restore, unpin, unseat, WithSuccessor } from './seats.ts';
import { writeNote } from './write-note.ts';

const isMain = ({ team, agent }: Place) => mainBot(team) === agent.id;

const changeSelf = defineTool({
  name: 'change_self',
  aliases: ['self'],
  description:
    'Change your own name, description, face, initiative or instructions, when the user asks. Give only what changes.',
  input: Looks.extend({ amend: Amend }),
  run: (input, turn) => request(turn, edit, { ...input, id: turn.agent.id }),
});

const createBot = defineTool({
  name: 'create_bot',
  aliases: ['team'],
  description: 'Propose a new bot, once you know its name and its work. The user gets a card, and decides.',
  input: add.input.omit({ picture: true }),
  isFor: isMain,
  run: (input, turn) => request(turn, add, input),
});

const changeAgent = defineTool({
  name: 'change_agent',
  aliases: ['team'],
  description: "Change another agent's definition, which is in agents/<id>.md. Give only what changes.",
  input: Looks.extend({ id: AgentId, amend: Amend, ...Powers.shape }),
  isFor: isMain,
  run: (input, turn) => request(turn, edit, input),
});

const ACTIONS = { promote, unseat, pin, unpin, make_main: makeMain, archive, restore, delete: remove };

const manageAgent = defineTool({
  name: 'manage_agent',
  aliases: ['team'],
  description:
    'Give an agent a seat (promote) or free it (unseat), pin it, make it the main bot, archive, restore or delete it. ' +
    'Deleting is for good, so offer to archive instead.',
  input: WithSuccessor.extend({ action: z.enum(Object.keys(ACTIONS) as (keyof typeof ACTIONS)[]) }),
  isFor: isMain,
  run({ action, id, successor }, turn) {
    const operation: Operation = ACTIONS[action];
    return request(turn, operation, { id, ...('successor' in operation.input.shape && { successor }) });
  },
});

const giveSkill = defineTool({
  name: 'give_skill',
  aliases: ['team'],
  description: 'Keep a skill for some agents alone, or return it to the whole team.',
  input: z.strictObject({
    skill: SkillId,
    agents: z.array(AgentId).describe('All who are to have it. Empty for the whole team.'),
  }),
  isFor: (place) => isMain(place) && place.team.views.collection('skills').size > 0,
  run: ({ skill, agents }, turn) =>
    agents.length > 0 ? request(turn, give, { skill, agents }) : request(turn, share, { skill }),
});

/** What agents can do to their notes, themselves and the team. */
export const teamTools: readonly Tool[] = [
  writeNote,
  loadSkill,
  changeSelf,
  createBot,
  changeAgent,
  manageAgent,
  giveSkill,
];
