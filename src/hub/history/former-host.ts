import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { readAdvert } from '../../device/advert.ts';
import { codeOf, messageOf } from '../../engine/errors.ts';
import type { Endpoint } from '../api-client.ts';
import type { Hub } from '../hub.ts';
import { askHead, isAway, post } from './host-calls.ts';

const RETRY_MS = { first: 100, away: 5000, refused: 10 * 60_000 };
/** It has stepped down already, or no longer knows this device. */
const BEYOND_TELLING = ['not-host', 'unauthorized'];

/** After `host take` on a replica: tries to reach the old host until it has stepped down, or the hub closes. */
export async function tellFormerHost(hub: Hub): Promise<void> {
  const { device, closed, options } = hub;
  let warned = false;
  for (let wait = RETRY_MS.first; !closed.aborted && device.data.formerHost; ) {
    const former = device.data.formerHost;
    try {
      if (await tell(hub, former)) return device.update({ formerHost: undefined });
      wait = RETRY_MS.first;
    } catch (error) {
      wait = Math.min(wait * 2, isAway(error) ? RETRY_MS.away : RETRY_MS.refused);
      if (!isAway(error) && !warned) {
        warned = true;
        options.warn(
          `The former host, ${former.name}, has not stepped down. ${messageOf(error)} ` +
            'Run `crewfold pair` here, and `crewfold join` there.',
        );
      }
    }
    await sleep(wait, undefined, { signal: closed }).catch(() => {});
  }
}

/** `false` while this hub does not listen yet. */
async function tell({ device, closed, options }: Hub, former: Endpoint & { name: string }): Promise<boolean> {
  const self = readAdvert(options.location);
  if (self?.pid !== process.pid) return false;
  const term = device.data.host?.term ?? 0;
  try {
    // Asked first, since making a link writes to the disk.
    if ((await askHead(former, [closed])).term >= term) {
      options.warn(`${former.name} has taken the role back, so there are two hosts. Join one to the other.`);
      return true;
    }
    const { url } = z.object({ url: z.string() }).parse(await post(self, 'pair', {}, [closed]));
    await post(former, 'host/step-down', { term, url }, [closed]);
  } catch (error) {
    if (!BEYOND_TELLING.includes(codeOf(error) ?? '')) throw error;
  }
  return true;
}
