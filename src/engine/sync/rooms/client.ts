import { CLOSINGS, type Closing } from './closings.ts';
import { MAX_ROOM_MESSAGE_BYTES } from './messages.ts';

export interface RoomSocket {
  /** Bytes that were sent, and that the other end has not taken yet. */
  readonly backlog: number;
  send(bytes: Uint8Array): void;
  close(closing: Closing): void;
}

const MESSAGES_PER_SECOND = 5000;
const MAX_WAITING_UPDATES = 10_000;

/** One editor's connection, and what it has sent that is not stored yet. */
export class Client {
  /** `new` until it has sent its document, and `joined` once the room has accepted that. */
  stage: 'new' | 'joining' | 'joined' = 'new';
  /** While joining, the first is its whole document. */
  readonly updates: Uint8Array[] = [];
  /** Set while it waits for what a document with this state vector lacks. */
  vector: Uint8Array | undefined;
  isOpen = true;
  private waitingBytes = 0;
  private second = { began: 0, messages: 0 };

  constructor(
    private readonly socket: RoomSocket,
    private readonly onLeft: () => void,
  ) {}

  /** Counts a message, and says whether it is one too many. */
  floodsWith(bytes: Uint8Array, now: number): boolean {
    if (now - this.second.began >= 1000) this.second = { began: now, messages: 0 };
    return (
      ++this.second.messages > MESSAGES_PER_SECOND ||
      this.updates.length >= MAX_WAITING_UPDATES ||
      this.waitingBytes + bytes.length > MAX_ROOM_MESSAGE_BYTES
    );
  }

  add(update: Uint8Array): void {
    this.updates.push(update);
    this.waitingBytes += update.length;
  }

  /** Forgets the oldest updates, or all of them. */
  forget(count = this.updates.length): void {
    for (const update of this.updates.splice(0, count)) this.waitingBytes -= update.length;
  }

  send(bytes: Uint8Array): void {
    if (this.socket.backlog > MAX_ROOM_MESSAGE_BYTES) this.close(CLOSINGS.slow);
    else if (this.isOpen) this.socket.send(bytes);
  }

  /** Without a closing, the socket has gone by itself. What it sent before is still saved. */
  close(closing?: Closing): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    if (closing) this.socket.close(closing);
    this.onLeft();
  }
}
