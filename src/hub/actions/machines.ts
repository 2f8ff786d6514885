import { hostname } from 'node:os';
import { isAbsolute } from 'node:path';
import { z } from 'zod';
import { same } from '../../brains/lenders.ts';
import { lineUp } from '../../brains/line-up.ts';
import { offerOf, setOffer } from '../../device/offer.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { realPath } from '../../workbench/paths.ts';
import { workingFolder } from '../../workbench/working-folder.ts';
import { callApi } from '../api-client.ts';
import type { Hub } from '../hub.ts';
import { defineAction } from './action.ts';

const HOST_ANSWER_MS = 5000;

const Offer = z.object({ brains: z.array(z.string()), folders: z.array(z.string()) });

const Machines = z.array(
  z.object({
    id: z.string(),
    name: z.string(),
    host: z.boolean(),
    online: z.boolean(),
    ...Offer.shape,
  }),
);

const Choice = z.strictObject({
  brains: z.array(z.string().trim().min(1)).default([]),
  folders: z.array(z.string().refine(isAbsolute, 'give the whole path')).default([]),
});

const listMachines = defineAction({
  method: 'GET',
  route: 'machines',
  summary:
    'List the host and its paired devices, whether each is online, and what it offers or last offered.',
  callers: ['owner', 'replica'],
  input: z.object({}),
  output: Machines,
  async run({ device, machines }) {
    const { link } = device.data;
    if (!link) return machines.list();
    const away = { online: false, brains: [], folders: [] };
    const all = await callApi(link, {
      method: 'GET',
      route: 'machines',
      signal: AbortSignal.timeout(HOST_ANSWER_MS),
    })
      .then(Machines.parse)
      .catch(() => [
        { id: link.device, name: link.name, host: true, ...away },
        { id: device.id, name: hostname(), host: false, ...away },
      ]);
    return all.map((machine) => (machine.id === device.id ? { ...machine, ...offerOf(device) } : machine));
  },
});

/** A `*` stands for the brains that there are now, so one that is added later is not offered with them. */
function brainsCalled({ brains }: Hub, names: string[]): string[] {
  const found = lineUp(names, brains.list()).map((entry) => {
    if (typeof entry === 'string') throw new CrewfoldError('not-found', 'no-brain', entry);
    if (entry.absent && entry.problem) throw entry.problem.of(entry.settings.name);
    return entry.settings.name;
  });
  if (found.length > 0 || names.length === 0) return found;
  const message =
    'This device has no such brain to offer. See `crewfold doctor`, or offer a folder with --folder.';
  throw new CrewfoldError('not-found', 'no-brain', message);
}

const offer = defineAction({
  method: 'POST',
  route: 'machines/offer',
  summary: "Let the host use these of this device's brains and folders too. With none named, every brain.",
  input: Choice,
  output: Offer.extend({
    serving: z.boolean().describe('The host can use them only while a hub runs here.'),
  }),
  run(hub, { brains, folders }) {
    if (hub.role !== 'replica') {
      const message =
        hub.idleReason ??
        'This device is the host, so its brains and folders need no offer. Run this on a paired device.';
      throw new CrewfoldError('failed', 'not-paired', message);
    }
    const before = offerOf(hub.device);
    const after = setOffer(hub.device, {
      brains: [...before.brains, ...brainsCalled(hub, brains.length + folders.length > 0 ? brains : ['*'])],
      folders: [...before.folders, ...folders.map((folder) => workingFolder(hub.site, folder))],
    });
    return { ...after, serving: hub.options.mode === 'serve' };
  },
});

const withdraw = defineAction({
  method: 'POST',
  route: 'machines/withdraw',
  summary: 'Stop offering these brains and folders, and end the work that uses them. With none named, all.',
  input: Choice,
  output: Offer,
  run({ device }, { brains, folders }) {
    if (brains.length + folders.length === 0) return setOffer(device, { brains, folders });
    const before = offerOf(device);
    const isPath = (offered: string, typed: string) => offered === typed || offered === realPath(typed);
    return setOffer(device, {
      brains: without(
        before.brains,
        brains,
        (offered, typed) => typed === '*' || same(offered, typed.replace(/^api:/i, '')),
      ),
      folders: without(before.folders, folders, isPath),
    });
  },
});

function without(
  offered: string[],
  named: string[],
  is: (offered: string, typed: string) => boolean,
): string[] {
  const unknown = named.find((typed) => !offered.some((each) => is(each, typed)));
  if (unknown === undefined) return offered.filter((each) => !named.some((typed) => is(each, typed)));
  const message = `${unknown} is not in the offer, which has ${offered.join(', ') || 'none'}. Nothing was withdrawn.`;
  throw new CrewfoldError('not-found', 'not-offered', message);
}

export const machineActions = { listMachines, offerMachine: offer, withdrawMachine: withdraw };
