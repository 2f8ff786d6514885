import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Caller } from '../hub/actions/action.ts';
import type { Owner } from '../hub/owner.ts';

/** Every socket of a hub. None outlives its token: revoking a device closes all that it has open. */
export class Upgrades {
  private readonly open = new Map<Duplex, string>();
  private readonly unsubscribe: () => void;

  constructor(
    private readonly owner: Owner,
    private readonly identify: (authorization: string | undefined) => Caller | undefined,
  ) {
    this.unsubscribe = owner.device.subscribe(() => {
      for (const [socket, authorization] of this.open) if (!identify(authorization)) socket.destroy();
    });
  }

  readonly accept = (request: IncomingMessage, socket: Duplex, head: Buffer): void => {
    socket.on('error', () => socket.destroy());
    const isRoom = request.url?.startsWith('/api/rooms/');
    // A browser cannot set headers on a socket, so a room also takes its token from the query.
    const inQuery = isRoom ? new URLSearchParams(request.url?.split('?')[1]).get('token') : null;
    const authorization = inQuery ? `Bearer ${inQuery}` : request.headers.authorization;
    const caller = this.identify(authorization);
    if (caller && authorization) {
      this.open.set(socket, authorization);
      socket.on('close', () => this.open.delete(socket));
    }
    const accept = isRoom
      ? import('./room-socket.ts').then((it) => it.acceptRoom)
      : request.url === '/api/machines/link'
        ? import('./machine-socket.ts').then((it) => it.acceptMachine)
        : import('./sync-socket.ts').then((it) => it.acceptSync);
    accept.then((open) => open(this.owner, caller, request, socket, head)).catch(() => socket.destroy());
  };

  /** A server does not close these itself, and would wait for them. */
  close(): void {
    this.unsubscribe();
    for (const socket of this.open.keys()) socket.destroy();
  }
}
