import { type ClientOptions, WebSocket } from 'ws';
import type { Endpoint } from './api-client.ts';
import { secureConnection } from './secure-connection.ts';
import { PROTOCOL_HEADER } from './socket.ts';

const HANDSHAKE_MS = 10_000;

/** One of the sockets that a host keeps for its paired devices. */
export interface SocketKind {
  /** Below `/api/`. */
  route: string;
  protocol: number;
  maxPayload: number;
}

/** Opens a socket to the host with this device's token, which only the pinned certificate gets to see. */
export function dial(host: Endpoint, { route, protocol, maxPayload }: SocketKind): WebSocket {
  const closed = new AbortController();
  const secure = host.origin.startsWith('https:') && secureConnection(host, closed.signal);
  return new WebSocket(`${host.origin.replace(/^http/, 'ws')}/api/${route}`, {
    headers: { authorization: `Bearer ${host.token}`, [PROTOCOL_HEADER]: String(protocol) },
    maxPayload,
    handshakeTimeout: HANDSHAKE_MS,
    perMessageDeflate: false,
    ...(secure && { createConnection: secure as unknown as ClientOptions['createConnection'] }),
  }).on('close', () => closed.abort());
}
