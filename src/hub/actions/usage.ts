import { z } from 'zod';
import { findAgent } from '../../team/agents/definitions.ts';
import { Usage, usageOf } from '../../team/background/usage.ts';
import { defineAction } from './action.ts';

export const usage = defineAction({
  method: 'GET',
  route: 'usage',
  summary: 'Count runs and tokens by agent and day, newest first.',
  input: z.object({
    days: z.coerce.number('use a whole number').int().min(1).max(3660).default(7).describe('With today.'),
    agent: z.string().optional(),
  }),
  output: z.array(Usage),
  async run(hub, { days, agent }) {
    const id = agent && (findAgent(hub.team, agent)?.id ?? agent);
    return (await usageOf(hub, days)).filter((row) => !id || row.agent === id);
  },
});
