import { type ChangeQueue, USER } from '../../changes/change.ts';
import { codeOf, messageOf } from '../../errors.ts';
import type { Session } from '../protocol.ts';
import { Client, type RoomSocket } from './client.ts';
import { CLOSINGS, type Closing } from './closings.ts';
import { decodeMessage, encodeMessage } from './messages.ts';
import { Presence } from './presence.ts';
import { RoomFile } from './room-file.ts';
import type { RoomStore } from './room-store.ts';

/** The first keystroke is saved at once; those that follow within this time are saved together. */
const REST_MS = 30;
const RETRY_MS = 1000;

const NOT_WRITABLE = ['read-only', 'no-permission'];
const EMPTY_VECTOR = Uint8Array.of(0);

export interface RoomOptions {
  queue: ChangeQueue;
  store: RoomStore;
  warn(message: string): void;
  /** The last client has left, and everything is saved. */
  onEmpty(room: Room): void;
}

/** The editors of one file. */
export class Room {
  readonly file: RoomFile;
  /** A client that has left stays here until what it sent is saved. */
  private readonly clients = new Set<Client>();
  private readonly presence = new Presence((message) => {
    for (const client of this.clients) client.send(message);
  });
  private busy = false;
  private due = false;
  private ended = false;
  private trouble: string | undefined;

  constructor(
    path: string,
    private readonly options: RoomOptions,
  ) {
    this.file = new RoomFile(path, this.clients, options.queue, options.store);
  }

  connect(socket: RoomSocket): Session {
    const client: Client = new Client(socket, () => {
      this.presence.remove(client);
      this.dropLeavers();
    });
    this.clients.add(client);
    // Asks for the whole document: nothing of the room's may reach one that was seeded apart.
    client.send(encodeMessage('vector', EMPTY_VECTOR));
    client.send(this.presence.everyone());
    return { receive: async (bytes) => this.receive(client, bytes), closed: () => client.close() };
  }

  dismiss(closing: Closing): void {
    for (const client of this.clients) client.close(closing);
  }

  /** Saves soon, and keeps trying until that succeeds. */
  wake(): void {
    this.due = true;
    if (this.busy || this.ended) return;
    [this.busy, this.due] = [true, false];
    void this.save().then((saved) => {
      if (this.ended) return;
      const rested = () => {
        this.busy = false;
        if (this.due || !saved) this.wake();
        else this.dropLeavers();
      };
      setTimeout(rested, saved ? REST_MS : RETRY_MS);
    });
  }

  /** The last save is in the queue by the time this returns its promise. */
  async close(): Promise<void> {
    this.ended = true;
    this.dismiss(CLOSINGS.stopping);
    this.presence.close();
    if ([...this.clients].some(({ updates }) => updates.length > 0)) await this.save();
  }

  private receive(client: Client, bytes: Uint8Array): void {
    if (!client.isOpen) return;
    const floods = client.floodsWith(bytes, performance.now());
    const message = floods ? undefined : decodeMessage(bytes);
    if (!message) client.close(floods ? CLOSINGS.flooding : CLOSINGS.malformed);
    else if (message.kind === 'presence') this.presence.receive(client, message.body);
    else if (message.kind === 'who-is-here') client.send(this.presence.everyone());
    else {
      if (message.kind === 'state' && client.stage === 'new') client.stage = 'joining';
      if (message.kind === 'vector') client.vector = message.body;
      // An update that comes before the whole document is part of that.
      else if (client.stage !== 'new') client.add(message.body);
      if (client.stage !== 'new') this.wake();
    }
  }

  private async save(readOnly = false): Promise<boolean> {
    try {
      await this.options.queue.change({ author: USER }, (draft) => this.file.save(draft, readOnly));
      this.trouble = undefined;
      return true;
    } catch (error) {
      if (!readOnly && NOT_WRITABLE.includes(codeOf(error) ?? '')) return this.save(true);
      const trouble = `What was typed in ${this.file.path} is not saved yet. ${messageOf(error)}`;
      if (trouble !== this.trouble) this.options.warn(trouble);
      this.trouble = trouble;
      return false;
    }
  }

  private dropLeavers(): void {
    for (const client of this.clients)
      if (!client.isOpen && client.updates.length === 0) this.clients.delete(client);
    if (this.clients.size > 0 || this.busy || this.ended) return;
    void this.close();
    this.options.onEmpty(this);
  }
}
