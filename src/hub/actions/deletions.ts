import { z } from 'zod';
import { defineAction } from './action.ts';

export const deletions = defineAction({
  method: 'GET',
  route: 'deletions',
  summary: 'List the files of a mass deletion that sync is holding back.',
  input: z.object({}),
  output: z.array(z.string()),
  run: async (hub) => (await hub.sync())?.heldDeletions() ?? [],
});

export const answerDeletions = defineAction({
  method: 'POST',
  route: 'deletions/answer',
  summary: 'Delete those files everywhere, or get them back from the other devices.',
  input: z.strictObject({ answer: z.enum(['confirm', 'restore']) }),
  output: z.array(z.string()),
  async run(hub, { answer }) {
    const sync = await hub.sync();
    const paths = (await sync?.heldDeletions()) ?? [];
    if (paths.length > 0) await (answer === 'confirm' ? sync?.confirmDeletions() : sync?.restoreDeletions());
    return paths;
  },
});
