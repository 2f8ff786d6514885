import { z } from 'zod';
import { availableBrains } from '../../brains/choose.ts';
import { connectionOf } from '../../brains/connection.ts';
import { BrainSettings } from '../../brains/settings.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Hub } from '../hub.ts';
import { defineAction } from './action.ts';

const Brain = z.object({
  ...BrainSettings.shape,
  ready: z.boolean(),
  problem: z.string().optional().describe('Why it is not ready.'),
});

function described(hub: Hub, settings: BrainSettings): z.input<typeof Brain> {
  const connection = connectionOf(settings, hub.options.env);
  return connection instanceof Error
    ? { ...settings, ready: false, problem: connection.message }
    : { ...settings, ready: true };
}

const listBrains = defineAction({
  method: 'GET',
  route: 'brains',
  summary: "List this device's brains, in the order that they are tried.",
  input: z.object({}),
  output: z.array(Brain),
  run: (hub) =>
    availableBrains(hub.device.data.brains, hub.options.env).map((brain) => described(hub, brain)),
});

const addBrain = defineAction({
  method: 'POST',
  route: 'brains/add',
  summary: 'Add a brain to this device, or replace the one of that name.',
  input: BrainSettings,
  output: Brain,
  run(hub, brain) {
    const { brains } = hub.device.data;
    const at = brains.findIndex(({ name }) => name === brain.name);
    hub.device.update({ brains: at === -1 ? [...brains, brain] : brains.with(at, brain) });
    return described(hub, brain);
  },
});

const removeBrain = defineAction({
  method: 'POST',
  route: 'brains/remove',
  summary: 'Remove a brain from this device.',
  input: z.strictObject({ name: z.string() }),
  output: z.object({ name: z.string() }),
  run({ device }, { name }) {
    const brains = device.data.brains.filter((brain) => brain.name !== name);
    if (brains.length === device.data.brains.length) {
      throw new CrewfoldError(
        'not-found',
        'no-brain',
        `No brain "${name}" was added here. See \`crewfold brain list\`.`,
      );
    }
    device.update({ brains });
    return { name };
  },
});

export const brainActions = { listBrains, addBrain, removeBrain };
