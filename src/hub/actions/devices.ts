import { z } from 'zod';
import { apiToken } from '../../device/tokens.ts';
import type { Hub } from '../hub.ts';
import { type Call, defineAction } from './action.ts';

const Status = z.object({
  role: z.enum(['host', 'replica', 'copy']),
  connected: z.boolean().describe('Whether edits made here reach the host. On the host they always do.'),
  unsent: z.int().describe('How many files have changes that the host has not acknowledged.'),
  devices: z
    .array(z.object({ id: z.string(), name: z.string(), connected: z.boolean() }))
    .describe('The others.'),
  device: z.string().describe("This device's id."),
  data: z.string().describe('The data folder.'),
  state: z.string().describe('Where device state is kept.'),
  origin: z.string().optional().describe('Where the hub answers, if one is running.'),
  files: z.int(),
  paused: z.string().optional().describe('Why turns, commits and sync are waiting.'),
  problem: z
    .string()
    .optional()
    .describe('Why this device is not connected, cannot commit, or runs nothing.'),
});

async function statusOf(hub: Hub, { owner }: Call): Promise<z.input<typeof Status>> {
  const { role, link, device, options } = hub;
  const host = device.data.link;
  const replicas = device.data.replicas.map(async ({ id, name }) => ({
    id,
    name,
    connected: await hub.isConnected(id),
  }));
  return {
    role,
    connected: link?.connected ?? role === 'host',
    unsent: link?.unsent ?? 0,
    devices: host
      ? [{ id: host.device, name: host.name, connected: link?.connected ?? false }]
      : await Promise.all(replicas),
    device: device.id,
    data: options.location.root,
    state: options.location.state,
    origin: options.mode === 'serve' ? owner.origin : undefined,
    files: hub.team.queue.files.size,
    paused: await hub.pauseReason(),
    problem: problemOf(hub),
  };
}

function problemOf({ idleReason, link, team }: Hub): string | undefined {
  const wholeFolder = team.queue.diagnostics().find(({ path }) => path === '.')?.message;
  const stuck = link?.diagnostics().length
    ? 'Some files cannot be synced; `crewfold check` says why.'
    : undefined;
  return wholeFolder ?? idleReason ?? link?.problem ?? stuck ?? team.history?.problem;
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

export const token = defineAction({
  method: 'GET',
  route: 'token',
  summary: "Give the token for this device's API.",
  input: z.object({}),
  output: z.object({ token: z.string() }),
  run: (hub) => ({ token: apiToken(hub.device) }),
});
