import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import type { Link, Session } from '../engine/sync/protocol.ts';

/** Each side names its version before the socket opens, so a mismatch is clear however messages have changed. */
export const PROTOCOL_HEADER = 'crewfold-protocol';

const SILENT_BEATS = 3;
const POLICY_VIOLATION = 1008;

export interface SocketLimits {
  heartbeatMs: number;
  /** With more than either of these unhandled, the socket is not read. */
  unhandledBytes: number;
  unhandledMessages: number;
  /** More messages than this between two heartbeats end the connection. */
  messagesPerBeat: number;
}

const LIMITS: SocketLimits = {
  heartbeatMs: 15_000,
  unhandledBytes: 8 * 1024 * 1024,
  unhandledMessages: 256,
  // 2,000 a second. A replica flushes its disk for each batch, and puts hundreds of files in one message.
  messagesPerBeat: 30_000,
};

/** Room for the largest burst, which is a whole catalog, at several hundred thousand files. */
const MAX_UNSENT_BYTES = 128 * 1024 * 1024;
/** About what it takes to queue a message, however short it is. */
const BYTES_PER_SEND = 1024;

/** Ends the connection of a peer that leaves too much unread. It loses nothing: the next goes on from its cursor. */
export function linkOver(socket: WebSocket, maxUnsentBytes = MAX_UNSENT_BYTES): Link {
  let unsent = 0;
  return {
    async send(bytes) {
      if (unsent > maxUnsentBytes) return socket.terminate();
      const weight = bytes.length + BYTES_PER_SEND;
      unsent += weight;
      await new Promise((resolve) => socket.send(bytes, resolve));
      unsent -= weight;
    },
    close() {
      // The peer's answer must be read, however far behind the session is.
      socket.resume();
      socket.close();
    },
  };
}

/**
 * Gives a session what arrives, no faster than it is handled. Ends a connection that floods, or that has gone
 * silent, as one does when a laptop sleeps.
 */
export function feed(socket: WebSocket, session: Session, given: Partial<SocketLimits> = {}): void {
  const limits = { ...LIMITS, ...given };
  // Any byte counts as life, since a pong may wait long behind a large message.
  const wire = (socket as WebSocket & { _socket: Socket })._socket;
  let [heard, silent, sinceBeat] = [0, 0, 0];
  const heartbeat = setInterval(() => {
    silent = wire.bytesRead === heard && !socket.isPaused ? silent + 1 : 0;
    [heard, sinceBeat] = [wire.bytesRead, 0];
    if (silent >= SILENT_BEATS) socket.terminate();
    else socket.ping();
  }, limits.heartbeatMs).unref();

  const count = () => {
    if (++sinceBeat <= limits.messagesPerBeat) return;
    const reason = `More than ${limits.messagesPerBeat} messages were sent in ${limits.heartbeatMs / 1000} seconds.`;
    socket.close(POLICY_VIOLATION, reason);
  };

  const unhandled = { bytes: 0, messages: 0 };
  const weigh = (bytes: number, messages: number) => {
    unhandled.bytes += bytes;
    unhandled.messages += messages;
    const isBehind = unhandled.bytes > limits.unhandledBytes || unhandled.messages > limits.unhandledMessages;
    if (isBehind && socket.readyState === socket.OPEN) socket.pause();
    else if (socket.isPaused) socket.resume();
  };

  socket.on('ping', count).on('pong', count);
  socket.on('message', async (data: Buffer) => {
    count();
    if (socket.readyState !== socket.OPEN) return;
    weigh(data.length, 1);
    try {
      await session.receive(data);
    } catch {
      socket.terminate();
    }
    weigh(-data.length, -1);
  });
  // `ws` closes the socket itself, with a code that tells the peer why: 1009 for a message that is too large.
  socket.on('error', () => {});
  socket.on('close', () => {
    clearInterval(heartbeat);
    session.closed();
  });
}
