import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import type { Link, Session } from '../engine/sync/protocol.ts';

const HEARTBEAT_MS = 15_000;
const SILENT_BEATS = 3;

export function linkOver(socket: WebSocket): Link {
  return {
    send: (bytes) => new Promise((resolve) => socket.send(bytes, () => resolve())),
    close: () => socket.close(),
  };
}

/** Gives a session what arrives, and ends a connection that has gone silent, as one does when a laptop sleeps. */
export function feed(socket: WebSocket, session: Session): void {
  // Any byte counts as life, since a pong may wait long behind a large message.
  const wire = (socket as WebSocket & { _socket: Socket })._socket;
  let [heard, silent] = [0, 0];
  const heartbeat = setInterval(() => {
    silent = wire.bytesRead === heard ? silent + 1 : 0;
    heard = wire.bytesRead;
    if (silent >= SILENT_BEATS) socket.terminate();
    else socket.ping();
  }, HEARTBEAT_MS).unref();
  socket.on('message', (data) => session.receive(data as Buffer));
  socket.on('error', () => socket.terminate());
  socket.on('close', () => {
    clearInterval(heartbeat);
    session.closed();
  });
}
