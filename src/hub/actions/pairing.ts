import { hostname } from 'node:os';
import { z } from 'zod';
import { DEFAULT_PORT, originAt } from '../../device/advert.ts';
import { remoteAddress } from '../../device/reach.ts';
import { admit, invite } from '../../device/tokens.ts';
import { CrewfoldError, codeOf, messageOf } from '../../engine/errors.ts';
import { giveUpSettings } from '../../team/setup/set-up.ts';
import { callApi, type Endpoint } from '../api-client.ts';
import type { Hub } from '../hub.ts';
import { type Call, defineAction } from './action.ts';

const JOIN_ANSWER_MS = 15_000;

export const DeviceName = z
  .string()
  .trim()
  .regex(/^\P{C}{1,255}$/u, 'use 1 to 255 printable characters');

/** A link with which one more device can join this hub, once. */
export function makePairingLink(hub: Hub, { owner }: Pick<Call, 'owner'>) {
  hub.requireHost();
  const running = hub.options.mode === 'serve' ? owner.origin : undefined;
  const remote = hub.device.listenProblem ? undefined : remoteAddress(hub.device.data);
  const origin = remote?.origin ?? running ?? originAt(hub.device.data.port ?? DEFAULT_PORT);
  const { code, expires } = invite(hub.device);
  // In the fragment, which a browser or a link preview never sends anywhere.
  return {
    url: `${origin}/pair#${code}${remote?.fingerprint ? `.${remote.fingerprint}` : ''}`,
    expires: new Date(expires).toISOString(),
    serving: Boolean(running),
  };
}

export const pair = defineAction({
  method: 'POST',
  route: 'pair',
  summary: 'Make a link with which one more device can join.',
  onHost: true,
  input: z.object({}),
  output: z.object({
    url: z.string(),
    expires: z.string(),
    serving: z.boolean().describe('The link works only while the hub runs.'),
  }),
  run: (hub, _input, call) => makePairingLink(hub, call),
});

const Admission = z.object({ token: z.string(), device: z.string(), name: z.string() });

export const redeem = defineAction({
  method: 'POST',
  route: 'pair/redeem',
  summary: "Exchange a pairing link's code, sent as the bearer token, for a replica's own token.",
  callers: ['guest'],
  input: z.strictObject({
    id: z.string().regex(/^[0-9a-f]{12}$/),
    name: DeviceName,
  }),
  output: Admission,
  run(hub, replica, { caller }) {
    hub.requireHost();
    const token = admit(hub.device, caller.kind === 'guest' ? caller.code : '', replica);
    return { token, device: hub.device.id, name: hostname() };
  },
});

export const join = defineAction({
  method: 'POST',
  route: 'join',
  summary:
    'Pair this folder with a host, and wait for the first sync. Its `progress` events can be streamed.',
  input: z.strictObject({
    url: z.string(),
    name: DeviceName.optional().describe('What the host calls this device.'),
  }),
  output: z.object({
    role: z.literal('replica'),
    host: z.string(),
    files: z.int(),
    unsynced: z.array(z.string()),
  }),
  run: (hub, input, call) => joinByLink(hub, input, call),
});

/** Makes this folder a replica of the link's host, and waits for the first sync. `hub` is closed by then. */
export async function joinByLink(
  hub: Hub,
  { url, name = hostname() }: { url: string; name?: string | undefined },
  { owner, signal, emit }: Omit<Call, 'caller'>,
) {
  const invitation = readLink(url);
  const { origin } = invitation;
  const request = {
    method: 'POST',
    route: redeem.route,
    input: { id: hub.device.id, name },
  } as const;
  const admission = await callApi(invitation, {
    ...request,
    signal: AbortSignal.timeout(JOIN_ANSWER_MS),
  }).catch((error) => Promise.reject(explained(error, origin)));
  const hadReplicas = hub.device.data.replicas.length > 0;
  hub.device.update({ link: { ...invitation, ...Admission.parse(admission) }, replicas: [] });
  // Joining deletes nothing, so deletions that were never sent are dropped.
  await hub.link?.restoreDeletions();
  const hasPast = ((await hub.team.history?.log({ limit: 3 }))?.length ?? 0) > 2;
  if (!hub.link && !hasPast && !hadReplicas) await giveUpSettings(hub.team);
  const { link, team } = await owner.reopen();
  await link
    ?.sync(signal, (filesLeft) => emit?.({ type: 'progress', filesLeft }))
    .catch((error) => {
      throw unfinished(signal.aborted ? 'It was stopped.' : messageOf(error));
    });
  const unwritten = new Set(team.queue.unwritten);
  const problems = [
    ...(link?.diagnostics() ?? []),
    ...team.queue.diagnostics().filter(({ path }) => unwritten.has(path)),
  ];
  const lacksRoom = problems.find(({ message }) => /\bis full\b/.test(message));
  if (lacksRoom) throw unfinished(lacksRoom.message);
  const unsynced = problems.map(({ path, message }) => `${path}: ${message}`);
  return { role: 'replica' as const, host: origin, files: team.queue.files.size, unsynced };
}

const unfinished = (cause: string) =>
  new CrewfoldError(
    'failed',
    'sync-unfinished',
    `Paired, but the first sync is not done. ${cause} \`crewfold serve\` goes on with it.`,
  );

/** The fragment has the code, and after a dot the fingerprint of a certificate to pin. */
function readLink(text: string): Endpoint {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  const [, token, fingerprint] = /^#([\w-]+)(?:\.([\w-]{43}))?$/.exec(url?.hash ?? '') ?? [];
  if (!url || !/^https?:$/.test(url.protocol) || !token) {
    const message = 'That is not a pairing link. Run `crewfold pair` on the host, and copy the whole link.';
    throw new CrewfoldError('usage', 'bad-link', message);
  }
  if (url.protocol === 'http:' && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
    const message =
      'Plain HTTP is for this machine only. Run `crewfold serve --listen <address>` on the host, and pair again.';
    throw new CrewfoldError('usage', 'bad-link', message);
  }
  return { origin: url.origin, token, fingerprint };
}

function explained(error: unknown, origin: string): unknown {
  if (codeOf(error) === 'unauthorized') {
    return new CrewfoldError(
      'failed',
      'link-expired',
      'That link has been used or has expired. Run `crewfold pair` on the host again.',
    );
  }
  if (!['unreachable', 'stopped'].includes(codeOf(error) ?? '')) return error;
  return new CrewfoldError(
    'unavailable',
    'host-unreachable',
    `No hub answers at ${origin}. Is \`crewfold serve\` running there?`,
  );
}
