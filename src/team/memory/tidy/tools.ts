import { z } from 'zod';
import type { BrainTool } from '../../../brains/brain.ts';
import { type Conceal, concealing } from '../../turns/toolbox.ts';
import { wordingOf } from '../wording.ts';
import { refuseSecrets } from '../write.ts';
import type { Batch } from './batches.ts';
import { messagesOf } from './exchanges.ts';
import { likeness } from './likeness.ts';
import type { Plan, Step } from './plan.ts';

const Id = z.string().describe("A fact's id.");

/** They write nothing, and know only what the batch shows. */
export function planningTools(batch: Batch, plan: Plan, conceal: Conceal): BrainTool[] {
  function shown(id: string) {
    const fact = batch.facts.get(id);
    if (!fact) throw new Error(`${id} is not among the facts that you were given.`);
    return fact;
  }

  function losing(id: string) {
    if (batch.outside && !shown(id).outside) throw new Error('Here only an outside fact can give way.');
    return shown(id);
  }

  const tool = <Input extends z.ZodType>(
    name: string,
    description: string,
    input: Input,
    stepOf: (given: z.output<Input>) => Step | Promise<Step>,
  ): BrainTool => ({
    name,
    description,
    input,
    run: concealing(async (given) => {
      const objection = plan.add(await stepOf(given as z.output<Input>));
      if (objection) throw new Error(objection);
      return 'Noted.';
    }, conceal),
  });

  return [
    tool(
      'merge_facts',
      'Drop a duplicate. The fact that is kept must already say all that the duplicate says.',
      z.object({ keep: Id, duplicate: Id }),
      ({ keep, duplicate }) => ({ kind: 'merge', old: losing(duplicate), by: shown(keep) }),
    ),
    tool(
      'retire_fact',
      'Mark a fact as no longer true, because a newer one contradicts it.',
      z.object({ id: Id, replacedBy: Id }),
      ({ id, replacedBy }) => ({ kind: 'retire', old: losing(id), by: shown(replacedBy) }),
    ),
    tool(
      'pick_up_fact',
      'Save something lasting from an exchange, which no fact says yet.',
      z.object({
        text: z.string().trim().min(1).max(1000).describe('One sentence that makes sense by itself.'),
        exchange: z.int().describe('The number of the exchange.'),
        quote: z.string().trim().min(1).describe('The exact words in it that say so.'),
        group: z
          .string()
          .optional()
          .describe('Such as you, preferences, people, places, projects or timeline.'),
        replaces: Id.optional().describe('A fact that this makes untrue.'),
      }),
      async ({ text, exchange, quote, group, replaces }) => {
        const from = batch.exchanges[exchange - 1];
        const source = from && messagesOf(from).find((it) => wordingOf(it.text).includes(wordingOf(quote)));
        if (!from || !source) throw new Error(`Exchange ${exchange} does not have these words.`);
        await refuseSecrets(text, group);
        return {
          ...{ kind: 'pick', text, group, from, outside: batch.outside },
          isConfirmed: source === from.asked && likeness(text, quote) > 0,
          replaces: replaces ? losing(replaces) : undefined,
        };
      },
    ),
  ];
}
