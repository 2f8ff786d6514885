import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { type Action, defineAction } from './action.ts';
import { joinByLink } from './pairing.ts';

const stepDown = defineAction({
  method: 'POST',
  route: 'host/step-down',
  summary: 'Tell a host that a replica has taken over, so that it joins that one as a replica.',
  callers: ['replica'],
  input: z.strictObject({ term: z.int(), url: z.string().describe('A pairing link of the new host.') }),
  output: z.object({ role: z.literal('replica') }),
  async run(hub, { term, url }, call) {
    hub.requireHost();
    const own = hub.device.data.host?.term ?? 0;
    if (term <= own) {
      const message = `This host has term ${own}, and steps down only for a higher one, not for ${term}.`;
      throw new CrewfoldError('conflict', 'stale-term', message);
    }
    const keepsSecrets = hub.secrets.vault.entries.length > 0;
    const { role } = await joinByLink(hub, { url }, call);
    hub.options.warn(
      `Another device has taken over as host, at ${new URL(url).origin}. This one is now its replica.`,
    );
    if (keepsSecrets)
      hub.options.warn(
        'The vault stays on this device. To give it to the new host, run `crewfold vault send` here.',
      );
    return { role };
  },
});

export const successionActions: readonly Action[] = [stepDown];
