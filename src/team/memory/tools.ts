import { z } from 'zod';
import { defineTool, type Tool, type TurnContext } from '../turns/tool.ts';
import { changeFact, forgetFact } from './change.ts';
import { ABOUT_FACTS, factForModel } from './for-model.ts';
import { Amendment, FactId, Saying } from './input.ts';
import { dayAsOf } from './recall/as-of.ts';
import { rememberFact } from './remember.ts';
import type { Writer, Written } from './writer.ts';

const RECALLED_CHARACTERS = 2000;

const writerOf = (turn: TurnContext): Writer => ({
  author: turn.author,
  reader: { agent: turn.agent.id },
  message: turn.cause.id,
  outside: turn.hasReadOutside(),
  bases: turn.bases,
});

/** Shows the user what was written, and answers the model. */
function told(turn: TurnContext, { isChanged, path, ...change }: Written, done: string, idle = done): string {
  if (isChanged) turn.remembered(change);
  const replaced = change.replaced ? ` ${change.replaced} is no longer true.` : '';
  return `${isChanged ? done : idle}, in ${path}.${replaced}${change.waiting ? " It waits for the user's yes." : ''}`;
}

const writing = { isHarmless: true, aliases: ['memory', 'write', 'remember'] };

const remember = defineTool({
  ...writing,
  name: 'remember',
  description:
    "Save one fact in the team's memory, as a sentence that makes sense by itself. Do not ask first. Never a secret. When something has changed in life, give `replaces`, so that the earlier fact keeps its time.",
  input: Saying.extend({ private: z.boolean().optional().describe('Keep it from the other agents.') }),
  async run(input, turn) {
    const fact = { ...input, private: input.private ? turn.agent.id : undefined };
    return told(
      turn,
      await rememberFact(turn.team, writerOf(turn), fact),
      'Remembered',
      'Already remembered',
    );
  },
});

const change = defineTool({
  ...writing,
  name: 'change_fact',
  description:
    'Correct a fact, or end it with `until`. What you leave out stays. If something else has become true, use remember with `replaces`.',
  input: Amendment,
  run: async (input, turn) =>
    told(turn, await changeFact(turn.team, writerOf(turn), input), 'Changed', 'Nothing to change'),
});

const forget = defineTool({
  ...writing,
  name: 'forget',
  description: 'Remove a fact that was never true, or that the user wants forgotten.',
  input: z.object({ id: FactId }),
  run: async ({ id }, turn) => told(turn, await forgetFact(turn.team, writerOf(turn), id), 'Forgotten'),
});

const recall = defineTool({
  name: 'recall',
  onlyReads: true,
  aliases: ['memory', 'read', 'search'],
  description: "Find facts in the team's memory, best first, with their ids.",
  input: z.object({
    query: z.string().trim().min(1).max(4000),
    asOf: z.string().max(100).optional().describe('A day or a month: answer from what was true then.'),
    limit: z.number().int().min(1).max(30).optional(),
  }),
  async run({ query, asOf, limit = 10 }, turn) {
    const { team, stage, agent, bases } = turn;
    await team.settle();
    const question = {
      text: query,
      reader: { agent: agent.id },
      limit,
      asOf: asOf ? dayAsOf(team, asOf) : undefined,
    };
    const facts = (await stage.recall(question)).hits.map(({ fact }) => fact);
    if (facts.length === 0) return 'No fact was found.';
    if (facts.some(({ outside }) => outside)) turn.readsOutside();
    const contents = await team.queue.contents(facts.map(({ path }) => path));
    for (const [at, { path }] of facts.entries()) bases.set(path, contents[at]);
    return [ABOUT_FACTS, ...facts.map((fact) => factForModel(fact, RECALLED_CHARACTERS))].join('\n');
  },
});

export const memoryTools: readonly Tool[] = [remember, change, forget, recall];
