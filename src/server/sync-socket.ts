import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { MAX_MESSAGE_BYTES } from '../engine/sync/protocol.ts';
import type { Caller } from '../hub/actions/action.ts';
import type { Owner } from '../hub/owner.ts';
import { feed, linkOver } from '../hub/socket.ts';

const sockets = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: MAX_MESSAGE_BYTES });

/** Opens the sync socket for a paired device, and for nobody else. */
export async function acceptSync(
  owner: Owner,
  caller: Caller | undefined,
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
) {
  const refuse = (status: string) => void socket.end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n`);
  if (caller?.kind !== 'replica') return refuse('401 Unauthorized');
  if (request.url !== '/api/sync') return refuse('404 Not Found');
  const hub = await owner.hub();
  const host = await hub.syncHost();
  if (hub.closed.aborted) return refuse('503 Service Unavailable');
  sockets.handleUpgrade(request, socket, head, (open) =>
    feed(open, host.connect(caller.device, linkOver(open))),
  );
}
