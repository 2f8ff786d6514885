import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { getRequestListener } from '@hono/node-server';
import { DEFAULT_PORT, LOOPBACK, originAt, writeAdvert } from '../device/advert.ts';
import type { Reach } from '../device/device.ts';
import { newToken } from '../device/tokens.ts';
import { CrewfoldError, codeOf, messageOf } from '../engine/errors.ts';
import { diskError } from '../engine/files/disk-errors.ts';
import { MAX_HEAD_BYTES } from '../hub/api-client.ts';
import type { Owner } from '../hub/owner.ts';
import { createApi } from './api.ts';
import { callerOf } from './auth.ts';
import { Upgrades } from './upgrades.ts';

const LAST_ANSWERS_MS = 1000;

export interface ListenOptions {
  /** On loopback. */
  port?: number | undefined;
  /** Changes to what the device remembers. A key that is set to `undefined` is forgotten. */
  reach?: Reach;
}

/**
 * Answers on loopback, and tells other commands where. A hub also answers other machines, if it has been told
 * to. Returns a way to stop.
 */
export async function listen(owner: Owner, { port, reach = {} }: ListenOptions = {}) {
  const { location, mode } = owner.options;
  const serving = mode === 'serve';
  const token = newToken();
  const identify = (authorization: string | undefined) => callerOf(owner, token, authorization);
  const answer = getRequestListener(createApi(owner, identify).fetch);
  const upgrades = new Upgrades(owner, identify);
  const servers: Server[] = [];
  // A server's own list lacks the connections that are still in their TLS handshake.
  const connections = new Set<Socket>();
  const adopt = (server: Server) => {
    servers.push(server);
    return server.on('upgrade', upgrades.accept).on('connection', (socket: Socket) => {
      connections.add(socket.on('close', () => connections.delete(socket)));
    });
  };
  const stop = async () => {
    upgrades.close();
    const impatient = setTimeout(() => {
      for (const socket of connections) socket.destroy();
    }, LAST_ANSWERS_MS);
    await Promise.all(servers.map((server) => once(server.close(), 'close')));
    clearTimeout(impatient);
  };
  try {
    const origin = originAt(
      await listenOnLoopback(owner, adopt(createServer({ maxHeaderSize: MAX_HEAD_BYTES }, answer)), port),
    );
    if (serving) await listenForOthers(owner, reach, answer, adopt);
    owner.origin = origin;
    writeAdvert(location, { pid: process.pid, origin, token, serving });
  } catch (error) {
    await stop();
    throw diskError('write in', location.state, error);
  }
  return stop;
}

/** With no port, or port 0, a hub takes the one that it had last time if that is free, so that its replicas find it again. */
async function listenOnLoopback({ device, options }: Owner, server: Server, port: number | undefined) {
  const serving = options.mode === 'serve';
  const bind = (port: number) => once(server.listen(port, LOOPBACK), 'listening');
  const last = device.data.port;
  await bind(port || (serving ? (last ?? port ?? DEFAULT_PORT) : 0)).catch((error) => {
    if (!port) return bind(0);
    const cause = codeOf(error) === 'EADDRINUSE' ? 'another program has it' : messageOf(error);
    throw new CrewfoldError(
      'failed',
      'port-taken',
      `Cannot listen on port ${port}: ${cause}. Choose another with --port.`,
    );
  });
  const bound = (server.address() as AddressInfo).port;
  if (!serving || bound === last) return bound;
  if (last && device.data.replicas.length > 0 && !device.data.reach.listen)
    options.warn(`Paired devices look for this hub on port ${last}. Serve there, or pair them again.`);
  else device.update({ port: bound });
  return bound;
}

/** Only what worked is remembered. What worked before and fails now does not keep the hub from starting. */
async function listenForOthers(
  { device, options }: Owner,
  changes: Reach,
  answer: RequestListener,
  adopt: (server: Server) => void,
): Promise<void> {
  const before = device.data.reach;
  const reach = { ...before, ...changes };
  if (changes.tls && !reach.listen)
    throw new CrewfoldError('usage', 'bad-input', 'A certificate needs an address. Add --listen <address>.');
  if (reach.listen) {
    const { host } = reach.listen;
    const wanted = { host, port: reach.listen.port || (before.listen?.port ?? 0) };
    try {
      const { listenWithTls } = await import('./tls-listener.ts');
      const { server, port } = await listenWithTls(device, wanted, reach.tls, answer);
      adopt(server);
      reach.listen = { host, port };
    } catch (error) {
      if (changes.listen || changes.tls) throw error;
      device.listenProblem = `Other machines cannot reach this hub. ${messageOf(error)}`;
      options.warn(device.listenProblem);
    }
  }
  if (!isDeepStrictEqual(reach, before)) device.update({ reach });
}
