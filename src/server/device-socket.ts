import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Caller } from '../hub/actions/action.ts';
import type { SocketKind } from '../hub/dial.ts';
import type { Hub } from '../hub/hub.ts';
import type { Owner } from '../hub/owner.ts';
import { PROTOCOL_HEADER } from '../hub/socket.ts';

/** Opens a socket of the host for a paired device, and for nobody else. `prepare` returns what takes it over. */
export function deviceSocket(
  { route, protocol, maxPayload }: SocketKind,
  prepare: (hub: Hub, device: string) => Promise<(socket: WebSocket) => void>,
) {
  const sockets = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload });
  return async (
    owner: Owner,
    caller: Caller | undefined,
    request: IncomingMessage,
    socket: Duplex,
    head: Buffer,
  ): Promise<void> => {
    const refuse = (...lines: string[]) =>
      void socket.end(`HTTP/1.1 ${lines.join('\r\n')}\r\nConnection: close\r\n\r\n`, () => socket.destroy());
    if (caller?.kind !== 'replica') return refuse('401 Unauthorized');
    if (request.url !== `/api/${route}`) return refuse('404 Not Found');
    if (Number(request.headers[PROTOCOL_HEADER] ?? protocol) !== protocol)
      return refuse('426 Upgrade Required', `${PROTOCOL_HEADER}: ${protocol}`);
    const hub = await owner.hub();
    if (hub.role !== 'host') return refuse('409 Conflict');
    const takeOver = await prepare(hub, caller.device);
    if (hub.closed.aborted) return refuse('503 Service Unavailable');
    sockets.handleUpgrade(request, socket, head, takeOver);
  };
}
