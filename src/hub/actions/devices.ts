import { z } from 'zod';
import { remoteAddress } from '../../device/reach.ts';
import { replicaCalled, revokeReplica, updateReplica } from '../../device/replicas.ts';
import { apiToken } from '../../device/tokens.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Hub } from '../hub.ts';
import { type Call, defineAction } from './action.ts';
import { DeviceName } from './pairing.ts';

const Named = z.object({ id: z.string(), name: z.string() });
const OtherDevice = Named.extend({
  connected: z.boolean(),
  lastSeen: z.string().optional().describe('When a replica that is away was last connected, to the minute.'),
});

const Status = z.object({
  role: z.enum(['host', 'replica', 'copy']),
  connected: z.boolean().describe('Whether edits made here reach the host. On the host they always do.'),
  unsent: z.int().describe('How many files have changes that the host has not acknowledged.'),
  devices: z.array(OtherDevice).describe('The others.'),
  device: z.string().describe("This device's id."),
  data: z.string().describe('The data folder.'),
  state: z.string().describe('Where device state is kept.'),
  origin: z.string().optional().describe('Where the hub answers, if one is running.'),
  remoteOrigin: z.string().optional().describe('Where other machines reach it, if they can.'),
  files: z.int(),
  paused: z.string().optional().describe('Why turns, commits and sync are waiting.'),
  problem: z
    .string()
    .optional()
    .describe('Why this device is not connected, cannot commit, or runs nothing.'),
});

async function otherDevices(hub: Hub): Promise<z.input<typeof OtherDevice>[]> {
  const { link: host, replicas } = hub.device.data;
  if (host) return [{ id: host.device, name: host.name, connected: hub.link?.connected ?? false }];
  return Promise.all(
    replicas.map(async ({ id, name, lastSeen }) => {
      const connected = await hub.isConnected(id);
      return {
        id,
        name,
        connected,
        lastSeen: lastSeen && !connected ? new Date(lastSeen).toISOString() : undefined,
      };
    }),
  );
}

async function statusOf(hub: Hub, { owner }: Call): Promise<z.input<typeof Status>> {
  const { role, link, device, options } = hub;
  const serving = options.mode === 'serve';
  return {
    role,
    connected: link?.connected ?? role === 'host',
    unsent: link?.unsent ?? 0,
    devices: await otherDevices(hub),
    device: device.id,
    data: options.location.root,
    state: options.location.state,
    origin: serving ? owner.origin : undefined,
    remoteOrigin: serving && !device.listenProblem ? remoteAddress(device.data)?.origin : undefined,
    files: hub.team.queue.files.size,
    paused: await hub.pauseReason(),
    problem: problemOf(hub),
  };
}

function problemOf({ device, idleReason, link, team, options }: Hub): string | undefined {
  const diagnostics = team.queue.diagnostics();
  const wholeFolder = diagnostics.find(({ path }) => path === '.')?.message;
  const isStuck = link?.diagnostics().length || diagnostics.some(({ code }) => code === 'disk-full');
  const isCutShort = options.mode !== 'serve' && (link?.isBehind || team.queue.unwritten.length > 0);
  const stuck = isStuck
    ? 'Some files cannot be synced or written; `crewfold check` says why.'
    : isCutShort
      ? 'Some files have yet to arrive or to be written; `crewfold serve` goes on with that.'
      : undefined;
  return wholeFolder ?? idleReason ?? link?.problem ?? stuck ?? team.history?.problem ?? device.listenProblem;
}

export const status = defineAction({
  method: 'GET',
  route: 'status',
  summary: "Tell this device's role, and how sync stands.",
  input: z.object({}),
  output: Status,
  run: (hub, _input, call) => statusOf(hub, call),
});

export const takeHost = defineAction({
  method: 'POST',
  route: 'host/take',
  summary: 'Make this device the host.',
  input: z.object({}),
  output: Status,
  run: async (hub, _input, call) =>
    statusOf(hub.role === 'host' ? hub : await call.owner.reopen('take'), call),
});

export const listDevices = defineAction({
  method: 'GET',
  route: 'devices',
  summary: 'List the devices that this one is paired with.',
  input: z.object({}),
  output: z.array(OtherDevice),
  run: otherDevices,
});

const Which = z.string().describe('An id, or a name that only one device has.');

/** Never handed to the host, so that a lost laptop cannot lock the other devices out. */
function pairedHere({ device }: Hub, which: string) {
  const host = device.data.link;
  if (!host) return replicaCalled(device, which);
  const message = `Devices are renamed and revoked on the host, ${host.name}. Run this there.`;
  throw new CrewfoldError('unavailable', 'not-host', message);
}

export const renameDevice = defineAction({
  method: 'POST',
  route: 'devices/rename',
  summary: 'Give a paired device another name.',
  input: z.strictObject({ device: Which, name: DeviceName }),
  output: Named,
  run(hub, { device, name }) {
    const { id } = pairedHere(hub, device);
    updateReplica(hub.device, id, { name });
    return { id, name };
  },
});

export const revokeDevice = defineAction({
  method: 'POST',
  route: 'devices/revoke',
  summary: "End a device's token and every unused pairing link, and close the device's sockets.",
  input: z.strictObject({ device: Which }),
  output: Named,
  run(hub, { device }) {
    const { id, name } = pairedHere(hub, device);
    revokeReplica(hub.device, id);
    return { id, name };
  },
});

export const token = defineAction({
  method: 'GET',
  route: 'token',
  summary: "Give the token for this device's API.",
  input: z.object({}),
  output: z.object({ token: z.string() }),
  run: (hub) => ({ token: apiToken(hub.device) }),
});
