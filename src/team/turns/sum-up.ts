import { definitionOf } from '../agents/definitions.ts';
import { compact } from '../conversations/compaction.ts';
import { concealed } from './prompt.ts';
import type { Stage } from './stage.ts';
import { thinkingOf } from './thinking.ts';
import { Thought } from './thought.ts';

/** Has an agent's own brain sum up the older part of its conversation, with no tools. */
export async function sumUp(stage: Stage, agent: string, conversation: string): Promise<void> {
  const { team, machines, history, halted: signal } = stage;
  const definition = await definitionOf(team, agent);
  const { wanted, wish } = thinkingOf(definition, 'dialog', '');
  const wrote = await compact(team, conversation, { name: agent }, async (request) => {
    const prompt = await concealed(request, stage.conceal);
    const thought = new Thought();
    for await (const event of machines.think(definition, wanted, { ...wish, ...prompt, tools: [], signal }))
      thought.add(event);
    return stage.conceal(thought.reply);
  });
  if (wrote) await history.commitPending();
}
