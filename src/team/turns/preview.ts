import { messageOf } from '../../engine/errors.ts';
import type { Agent } from '../agents/agent.ts';
import { faultsIn } from '../agents/faults.ts';
import { addressOf } from '../conversations/address.ts';
import { botFolder } from '../layout.ts';
import { promptFor } from './prompt.ts';
import { type Stage, toldKey } from './stage.ts';
import { thinkingOf } from './thinking.ts';
import { TOOLS, toolsFor } from './toolbox.ts';
import { TurnBases } from './turn-bases.ts';

/** What the agent's next turn would send. It changes nothing. */
export async function previewOf(stage: Stage, agent: Agent, where = agent.id, message = '') {
  const { team, machines, told } = stage;
  const place = { team, agent, conversation: addressOf(team, where) };
  const { instructions, messages, facts } = await promptFor(place, {
    machine: machines.homeOf(agent),
    around: await stage.around(agent.id),
    told: told.get(toldKey(agent.id, place.conversation.id)) ?? [],
    bases: new TurnBases(botFolder(agent.id)),
    conceal: stage.conceal,
    recall: stage.recall,
    text: message.trim(),
    isDraft: true,
  });
  const warnings = [...faultsIn(team, agent, TOOLS), ...facts.warnings];
  const { wanted, wish } = thinkingOf(agent, 'dialog', message);
  const brain = await machines.preview(agent, wanted, { ...wish, instructions }).catch((error) => {
    warnings.push(machines.whyAway(agent) ?? messageOf(error));
    return { instructions };
  });
  const tools = toolsFor(place).map(({ name }) => name);
  return { ...brain, messages: messages.map(({ role, text }) => ({ role, text })), tools, warnings };
}
