import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve, sep } from 'node:path';
import { runTool } from '../../../brains/tools.ts';
import { isEmpty, offerOf, offersFolder } from '../../../device/offer.ts';
import { Serial } from '../../../engine/changes/serial.ts';
import { CrewfoldError, messageOf } from '../../../engine/errors.ts';
import { contentOf } from '../../../engine/files/content.ts';
import type { WorkbenchEvent } from '../../../workbench/workbench.ts';
import type { Hub } from '../../hub.ts';
import { openHere } from '../open-here.ts';
import type { Sent } from '../wire/messages.ts';
import type { Peer } from '../wire/peer.ts';
import { described } from '../wire/tools.ts';
import type { Job } from './jobs.ts';
import { withoutOwnSecrets } from './own-secrets.ts';

/** A workbench in an offered folder, open until it is stopped. */
export function working(hub: Hub, peer: Peer, { job, by, folder: typed, write, web }: Sent<'work'>): Job {
  const folder = typed && pathOf(typed, hub.site.env.HOME ?? homedir());
  // This device's own scratch folders, and those of other hosts, are not this host's to open.
  const scratch = join(
    hub.site.scratch,
    `for-${contentOf(String(hub.device.data.link?.device)).hash.slice(0, 12)}`,
  );
  const isScratch = !folder || folder.startsWith(scratch + sep);
  return {
    check() {
      const offer = offerOf(hub.device);
      if (isScratch ? !isEmpty(offer) : offersFolder(offer, folder)) return;
      const message = !isScratch
        ? `${typed} is not in a folder that is offered. Offer one there with \`crewfold machine offer --folder <dir>\`.`
        : 'Nothing is offered. Run `crewfold machine offer` there.';
      throw new CrewfoldError('failed', 'not-offered', message);
    },
    async run(signal, handlers) {
      const hide = await withoutOwnSecrets(hub);
      const emit = (event: WorkbenchEvent) =>
        peer.tell(
          'happened',
          event.type === 'waiting' ? { ...event, message: hide(event.message) } : event,
          job,
        );
      const bench = await openHere(
        { ...hub.site, scratch },
        { by, folder, write, web, isApproved: true },
        { signal, emit },
      );
      const calls = new Serial();
      try {
        handlers.call = (sent) =>
          calls
            .run(async () => {
              signal.throwIfAborted();
              return hide(await runTool(bench.tools, sent));
            })
            .catch((error) => Promise.reject(new Error(hide(messageOf(error)))));
        const opened = {
          folder: bench.folder,
          briefing: hide(bench.briefing),
          tools: described(bench.tools),
        };
        peer.tell('opened', opened, job);
        if (!signal.aborted) await once(signal, 'abort');
        throw signal.reason;
      } finally {
        await bench.close();
      }
    },
  };
}

/** With links resolved, so that none leads out of an offered folder. Of a path outside, the host learns nothing. */
function pathOf(typed: string, home: string): string {
  const path = /^~(?:[\\/]|$)/.test(typed) ? join(home, typed.slice(1)) : typed;
  if (!isAbsolute(path))
    throw new CrewfoldError('usage', 'bad-input', `Give the whole path of ${typed}, or start it with ~/.`);
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}
