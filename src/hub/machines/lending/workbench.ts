import { once } from 'node:events';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { runTool } from '../../../brains/tools.ts';
import { isEmpty, offerOf, offersFolder } from '../../../device/offer.ts';
import { CrewfoldError, messageOf } from '../../../engine/errors.ts';
import { contentOf } from '../../../engine/files/content.ts';
import { isIn, realPath } from '../../../workbench/paths.ts';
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
  const host = contentOf(String(hub.device.data.link?.device)).hash.slice(0, 12);
  const scratch = realPath(join(hub.site.scratch, `for-${host}`));
  const check = (path: string) => {
    const offer = offerOf(hub.device);
    const isScratch = !path || isIn(dirname(path), scratch);
    if (isScratch ? !isEmpty(offer) : offersFolder(offer, path)) return;
    const message = isScratch
      ? 'Nothing is offered. Run `crewfold machine offer` there.'
      : `${typed} is not in a folder that is offered. Offer one there with \`crewfold machine offer --folder <dir>\`.`;
    throw new CrewfoldError('failed', 'not-offered', message);
  };
  return {
    check: () => check(folder),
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
        { by, folder, write, web, isOffered: true },
        { signal, emit },
      );
      try {
        // Another task may have put a link in the folder's place meanwhile.
        check(bench.folder);
        handlers.call = (sent) =>
          runTool(bench.tools, sent).then(hide, (error) => Promise.reject(new Error(hide(messageOf(error)))));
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
  return realPath(resolve(path));
}
