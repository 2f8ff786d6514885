import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import type { RoomSocket } from '../engine/sync/rooms/client.ts';
import { CLOSINGS } from '../engine/sync/rooms/closings.ts';
import { MAX_ROOM_MESSAGE_BYTES } from '../engine/sync/rooms/messages.ts';
import { Rooms } from '../engine/sync/rooms/rooms.ts';
import type { Caller } from '../hub/actions/action.ts';
import type { Hub } from '../hub/hub.ts';
import type { Owner } from '../hub/owner.ts';
import { feed } from '../hub/socket.ts';

const ROUTE = '/api/rooms/';
const MAX_REASON_BYTES = 123;
const GOODBYE_MS = 1000;

const sockets = new WebSocketServer({
  noServer: true,
  clientTracking: false,
  maxPayload: MAX_ROOM_MESSAGE_BYTES,
});
const roomsByHub = new WeakMap<Hub, Rooms>();

/** Opens a file as a y-websocket room, for this device's user or a paired device. */
export async function acceptRoom(
  owner: Owner,
  caller: Caller | undefined,
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
) {
  const refuse = (status: string) =>
    void socket.end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n`, () => socket.destroy());
  if (caller?.kind !== 'owner' && caller?.kind !== 'replica') return refuse('401 Unauthorized');
  const hub = await owner.hub();
  if (hub.closed.aborted || hub.options.mode !== 'serve') return refuse('503 Service Unavailable');
  const rooms = roomsOf(hub);
  const path = pathIn(request.url ?? '');
  sockets.handleUpgrade(request, socket, head, (open) => {
    const room = roomSocketOver(open);
    if (path !== undefined) return feed(open, rooms.connect(path, room));
    open.on('error', () => open.terminate());
    room.close(CLOSINGS.badPath('write % as %25'));
  });
}

function roomsOf(hub: Hub): Rooms {
  const known = roomsByHub.get(hub);
  if (known) return known;
  const rooms = new Rooms(hub.team.shared, hub.state, hub.options.warn);
  hub.closed.addEventListener('abort', () => void rooms.close());
  roomsByHub.set(hub, rooms);
  return rooms;
}

function pathIn(url: string): string | undefined {
  try {
    return decodeURIComponent(url.slice(ROUTE.length).replace(/\?.*/s, ''));
  } catch {
    return undefined;
  }
}

function roomSocketOver(socket: WebSocket): RoomSocket {
  return {
    get backlog() {
      return socket.bufferedAmount;
    },
    send: (bytes) => socket.send(bytes),
    close({ code, reason }) {
      const { read } = new TextEncoder().encodeInto(reason, new Uint8Array(MAX_REASON_BYTES));
      socket.close(code, reason.slice(0, read));
      // A client that reads nothing would otherwise keep its backlog, and hold up a hub that is stopping.
      setTimeout(() => socket.terminate(), GOODBYE_MS).unref();
    },
  };
}
