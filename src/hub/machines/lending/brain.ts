import type { Steering } from '../../../brains/brain.ts';
import type { Candidate } from '../../../brains/choose.ts';
import { offerOf } from '../../../device/offer.ts';
import { CrewfoldError } from '../../../engine/errors.ts';
import type { Hub } from '../../hub.ts';
import { unlessAborted } from '../wire/aborts.ts';
import type { Sent } from '../wire/messages.ts';
import type { Peer } from '../wire/peer.ts';
import { standIns } from '../wire/tools.ts';
import type { Job } from './jobs.ts';

export function offeredBrains({ device, brains }: Hub): Candidate[] {
  const offered = offerOf(device).brains;
  return offered.length === 0 ? [] : brains.list().filter(({ settings }) => offered.includes(settings.name));
}

export function offeredBrain(hub: Hub, name: string): Candidate {
  const brain = offeredBrains(hub).find(({ settings }) => settings.name === name);
  if (brain) return brain;
  throw new CrewfoldError('unavailable', 'not-offered', `The brain "${name}" is not offered by its machine.`);
}

/** One turn of one of this device's brains. Its tools run on the host. */
export function thinking(
  hub: Hub,
  peer: Peer,
  { job, brain, tools, steers, ...request }: Sent<'think'>,
): Job {
  return {
    check: () => void offeredBrain(hub, brain),
    async run(signal, handlers) {
      const listeners = new Set<() => void>();
      let isNudged = false;
      handlers.nudge = () => {
        isNudged = true;
        for (const listener of listeners) listener();
      };
      const steering: Steering = {
        onWaiting(listener) {
          listeners.add(listener);
          if (isNudged) queueMicrotask(listener);
          return () => void listeners.delete(listener);
        },
        take() {
          isNudged = false;
          return unlessAborted(peer.ask('take', {}, job), signal);
        },
      };
      const events = (await hub.brains.create(offeredBrain(hub, brain).settings)).think({
        ...request,
        tools: standIns(tools, (sent) => unlessAborted(peer.ask('call', sent, job), signal)),
        steering: steers ? steering : undefined,
        signal,
      });
      for await (const event of events) peer.tell('thought', event, job);
    },
  };
}
