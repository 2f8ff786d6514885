import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { DEFAULT_PORT, LOOPBACK, originAt, writeAdvert } from '../device/advert.ts';
import { newToken } from '../device/tokens.ts';
import { CrewfoldError, codeOf, messageOf } from '../engine/errors.ts';
import { diskError } from '../engine/files/disk-errors.ts';
import type { Owner } from '../hub/owner.ts';
import { createApi } from './api.ts';
import { callerOf } from './auth.ts';

const LAST_ANSWERS_MS = 1000;

/**
 * Answers on loopback, and tells other commands where. With no port, or port 0, a hub takes the one that it
 * had last time if that is free, so that its replicas find it again. Returns a way to stop.
 */
export async function listen(owner: Owner, port?: number): Promise<() => Promise<void>> {
  const { location, mode } = owner.options;
  const serving = mode === 'serve';
  const token = newToken();
  const identify = (authorization: string | undefined) => callerOf(owner, token, authorization);
  const server = createServer(getRequestListener(createApi(owner, identify).fetch));
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    const isRoom = request.url?.startsWith('/api/rooms/');
    // A browser cannot set headers on a socket, so a room also takes its token from the query.
    const inQuery = isRoom ? new URLSearchParams(request.url?.split('?')[1]).get('token') : null;
    const caller = identify(inQuery ? `Bearer ${inQuery}` : request.headers.authorization);
    const accept = isRoom
      ? import('./room-socket.ts').then((it) => it.acceptRoom)
      : import('./sync-socket.ts').then((it) => it.acceptSync);
    accept.then((open) => open(owner, caller, request, socket, head)).catch(() => socket.destroy());
  });

  const last = owner.device.data.port;
  const wanted = port || (serving ? (last ?? port ?? DEFAULT_PORT) : 0);
  await bind(server, wanted).catch((error) => {
    if (!port) return bind(server, 0);
    const cause = codeOf(error) === 'EADDRINUSE' ? 'another program has it' : messageOf(error);
    throw new CrewfoldError(
      'failed',
      'port-taken',
      `Cannot listen on port ${port}: ${cause}. Choose another with --port.`,
    );
  });
  const bound = (server.address() as AddressInfo).port;
  const stop = async () => {
    const closed = once(server.close(), 'close');
    const impatient = setTimeout(() => server.closeAllConnections(), LAST_ANSWERS_MS);
    await closed;
    clearTimeout(impatient);
  };
  owner.origin = originAt(bound);
  try {
    if (serving && bound !== last) {
      if (last && owner.device.data.replicas.length > 0) {
        owner.options.warn(
          `Paired devices look for this hub on port ${last}. Serve there, or pair them again.`,
        );
      } else owner.device.update({ port: bound });
    }
    writeAdvert(location, { pid: process.pid, origin: owner.origin, token, serving });
  } catch (error) {
    await stop();
    throw diskError('write in', location.state, error);
  }
  return stop;
}

async function bind(server: Server, port: number): Promise<void> {
  await once(server.listen(port, LOOPBACK), 'listening');
}
