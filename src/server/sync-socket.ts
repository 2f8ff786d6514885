import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { noteSeen } from '../device/replicas.ts';
import { MAX_MESSAGE_BYTES, PROTOCOL } from '../engine/sync/protocol.ts';
import type { Caller } from '../hub/actions/action.ts';
import type { Owner } from '../hub/owner.ts';
import { feed, linkOver, PROTOCOL_HEADER } from '../hub/socket.ts';

const sockets = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: MAX_MESSAGE_BYTES });

/** Opens the sync socket for a paired device, and for nobody else. */
export async function acceptSync(
  owner: Owner,
  caller: Caller | undefined,
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
) {
  const refuse = (...lines: string[]) =>
    void socket.end(`HTTP/1.1 ${lines.join('\r\n')}\r\nConnection: close\r\n\r\n`, () => socket.destroy());
  if (caller?.kind !== 'replica') return refuse('401 Unauthorized');
  if (request.url !== '/api/sync') return refuse('404 Not Found');
  if (Number(request.headers[PROTOCOL_HEADER] ?? PROTOCOL) !== PROTOCOL)
    return refuse('426 Upgrade Required', `${PROTOCOL_HEADER}: ${PROTOCOL}`);
  const hub = await owner.hub();
  if (hub.role !== 'host') return refuse('409 Conflict');
  const host = await hub.syncHost();
  if (hub.closed.aborted) return refuse('503 Service Unavailable');
  sockets.handleUpgrade(request, socket, head, (open) => {
    feed(open, host.connect(caller.device, linkOver(open)));
    const seen = () => noteSeen(owner.device, caller.device);
    seen();
    // Once the hub has closed, device state may belong to another process.
    hub.closed.addEventListener('abort', seen);
    open.on('close', () => {
      hub.closed.removeEventListener('abort', seen);
      if (!hub.closed.aborted) seen();
    });
  });
}
