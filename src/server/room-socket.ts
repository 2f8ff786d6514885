import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Caller } from '../hub/actions/action.ts';
import type { Owner } from '../hub/owner.ts';

export async function acceptRoom(
  _owner: Owner,
  _caller: Caller | undefined,
  _request: IncomingMessage,
  socket: Duplex,
  _head: Buffer,
) {
  socket.destroy();
}
