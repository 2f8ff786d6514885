import { z } from 'zod';
import { Report } from '../../../team/memory/tidy/report.ts';
import { defineAction } from '../action.ts';

const tidyMemory = defineAction({
  method: 'POST',
  route: 'memory/tidy',
  summary: 'Merge duplicate facts, retire contradicted ones and pick up what dialogs missed, as one turn.',
  onHost: true,
  input: z.strictObject({ dryRun: z.boolean().optional() }),
  output: Report,
  run: async (hub, { dryRun }, { signal }) =>
    (await import('../../memory/tidying.ts')).tidyMemory(hub, { dryRun, signal }),
});

export const tidyActions = { tidyMemory };
