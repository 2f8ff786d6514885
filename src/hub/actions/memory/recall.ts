import { z } from 'zod';
import { CrewfoldError } from '../../../engine/errors.ts';
import { allAgents } from '../../../team/agents/definitions.ts';
import { Fact } from '../../../team/memory/fact.ts';
import { dayAsOf } from '../../../team/memory/recall/as-of.ts';
import { isSameName } from '../../../team/settings/lists.ts';
import { recall } from '../../memory/recall.ts';
import { defineAction } from '../action.ts';
import { Limit } from '../files.ts';

const Hit = z.object({
  id: z.string(),
  path: z.string(),
  text: z.string(),
  score: z.number(),
  why: z.array(z.object({ reason: z.string(), score: z.number() })).optional(),
});

export const recallActions = {
  recall: defineAction({
    method: 'GET',
    route: 'recall',
    summary: 'Find the facts that a turn would be given for a message. Best first.',
    input: z.object({
      q: z.string('say what to recall').trim().min(1, 'say what to recall'),
      asOf: z.string().optional().describe('Answer from what held on this day, or at the end of this month.'),
      agent: z.string().optional().describe('Only what this agent may see.'),
      explain: z.union([z.boolean(), z.stringbool()]).optional().describe('Give the parts of each score.'),
      limit: Limit,
    }),
    output: z.object({
      asOf: z.string().optional(),
      hits: z.array(Hit.and(Fact)),
      warnings: z.array(z.string()),
    }),
    async run(hub, { q: text, agent, explain, limit = 10, ...given }) {
      if (agent !== undefined && !allAgents(hub.team).some(({ id }) => isSameName(id, agent)))
        throw new CrewfoldError(
          'not-found',
          'no-agent',
          `There is no agent "${agent}". See: crewfold list agents`,
        );
      const asOf = given.asOf === undefined ? undefined : dayAsOf(hub.team, given.asOf);
      const reader = agent === undefined ? 'user' : { agent };
      const { hits, warnings } = await recall(hub, { text, reader, limit, asOf, explain });
      return { asOf, hits: hits.map(({ fact, score, why }) => ({ ...fact, score, why })), warnings };
    },
  }),
};
