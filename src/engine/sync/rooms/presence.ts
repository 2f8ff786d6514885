import {
  Awareness,
  applyAwarenessUpdate,
  encodeAwarenessUpdate,
  removeAwarenessStates,
} from 'y-protocols/awareness';
import * as Y from 'yjs';
import { Client } from './client.ts';
import { CLOSINGS } from './closings.ts';
import { encodeMessage } from './messages.ts';

const STATES_PER_CLIENT = 64;
const REMEMBERED = 1024;

type Changes = Record<'added' | 'updated' | 'removed', number[]>;

/** Who is in a room. Never stored. */
export class Presence {
  private readonly awareness = new Awareness(new Y.Doc());
  private readonly owners = new Map<number, Client>();

  /** The sender hears its own news too: a stock client hangs up after thirty silent seconds. */
  constructor(broadcast: (message: Uint8Array) => void) {
    this.awareness.setLocalState(null);
    this.awareness.on('update', ({ added, updated, removed }: Changes, origin: unknown) => {
      if (origin instanceof Client) for (const id of [...added, ...updated]) this.owners.set(id, origin);
      for (const id of removed) this.owners.delete(id);
      broadcast(this.about([...added, ...updated, ...removed]));
    });
  }

  /** Names those who left too: a client that hears of its own absence announces itself anew at once. */
  everyone(): Uint8Array {
    return this.about([...this.awareness.meta.keys()]);
  }

  receive(client: Client, update: Uint8Array): void {
    const { meta, states } = this.awareness;
    applyAwarenessUpdate(this.awareness, update, client);
    if (this.idsOf(client).length > STATES_PER_CLIENT) client.close(CLOSINGS.flooding);
    for (const id of meta.keys()) {
      if (meta.size <= REMEMBERED) break;
      if (!states.has(id)) meta.delete(id);
    }
  }

  remove(client: Client): void {
    removeAwarenessStates(this.awareness, this.idsOf(client), undefined);
  }

  close(): void {
    this.awareness.destroy();
  }

  private idsOf(client: Client): number[] {
    return [...this.owners].flatMap(([id, owner]) => (owner === client ? [id] : []));
  }

  private about(ids: number[]): Uint8Array {
    return encodeMessage('presence', encodeAwarenessUpdate(this.awareness, ids));
  }
}
