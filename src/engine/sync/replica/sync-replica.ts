import { type ChangeQueue, USER } from '../../changes/change.ts';
import type { Diagnostic } from '../../diagnostic.ts';
import { messageOf } from '../../errors.ts';
import { eachThatCan } from '../attempts.ts';
import { DELETIONS_RECHECK_MS } from '../deletion-guard.ts';
import {
  HostMessage,
  isTransfer,
  type Link,
  PROTOCOL,
  parse,
  type Session,
  send,
  type TransferMessage,
} from '../protocol.ts';
import { Transfers } from '../transfers.ts';
import { Incoming } from './incoming.ts';
import { Outgoing } from './outgoing.ts';
import { rematch, startAfresh } from './rematch.ts';
import type { Tracking } from './tracking.ts';

const RETRY_MS = 3000;

export interface ReplicaProgress {
  /** Files whose news has not been applied yet. */
  receiving: number;
  /** Everything that can be sent or applied has been. */
  settled: boolean;
  /** Why the host shares nothing for now. */
  paused?: string;
  /** Why this connection ended. */
  error?: string;
}

/** One connection of a replica to its host. Whatever it leaves undone, the next one finds in `Tracking`. */
export class SyncReplica implements Session {
  readonly progress: ReplicaProgress = { receiving: 0, settled: false };
  private readonly outgoing: Outgoing;
  private readonly transfers: Transfers;
  private incoming: Incoming;
  private readonly messages: { message: Exclude<HostMessage, TransferMessage>; handled(): void }[] = [];
  private readonly retryTimer = setInterval(() => this.retry(), RETRY_MS);
  private recheck: ReturnType<typeof setTimeout> | undefined;
  private host = '';
  private current = false;
  /** The greeting and each ping await a `current`. */
  private unanswered = 1;
  private held = false;
  private open = true;
  private due = false;
  private working: Promise<void> | undefined;

  constructor(
    private readonly queue: ChangeQueue,
    private readonly tracking: Tracking,
    private readonly link: Link,
    private readonly onProgress: () => void = () => {},
  ) {
    this.transfers = new Transfers(queue.blobs, link);
    this.outgoing = new Outgoing(queue, tracking, this.transfers);
    this.incoming = this.newIncoming();
    tracking.onChange = () => this.wake();
    void send(link, { type: 'hello', protocol: PROTOCOL, ...tracking.position });
  }

  diagnostics(): Diagnostic[] {
    return [...this.outgoing.diagnostics(), ...this.incoming.diagnostics()];
  }

  async receive(bytes: Uint8Array): Promise<void> {
    if (!this.open) return;
    let message: HostMessage;
    try {
      message = parse(HostMessage, bytes);
    } catch (error) {
      message = { type: 'error', message: messageOf(error) };
    }
    if (isTransfer(message)) return this.transfers.handle(message);
    await new Promise<void>((handled) => {
      this.messages.push({ message, handled });
      this.wake();
    });
  }

  /** Unsettles this connection until everything that the host has by now has arrived. */
  ping(): void {
    this.unanswered++;
    this.progress.settled = false;
    void send(this.link, { type: 'ping' });
  }

  closed(): void {
    this.open = false;
    this.transfers.close();
    clearInterval(this.retryTimer);
  }

  /** After `closed`, resolves once this connection has stopped touching the folder. */
  async finished(): Promise<void> {
    await this.working;
  }

  private newIncoming(): Incoming {
    return new Incoming(this.queue, this.tracking, this.transfers, () => this.wake());
  }

  private retry(): void {
    if ([this.outgoing.retry(), this.incoming.retry()].includes(true)) this.wake();
  }

  private wake(): void {
    this.due = true;
    this.progress.settled = false;
    if (this.open) this.working ??= this.work();
  }

  private async work(): Promise<void> {
    try {
      await Promise.resolve();
      while (this.due || this.messages.length > 0) {
        this.due = false;
        const next = this.messages.shift();
        next?.handled();
        if (next) await this.handle(next.message);
        if (this.current && this.open) await this.step();
        this.progress.receiving = this.incoming.size;
        this.onProgress();
      }
      this.progress.settled =
        this.open && !this.held && this.unanswered === 0 && !this.outgoing.isBusy && !this.incoming.isBusy;
    } catch (error) {
      this.progress.error = messageOf(error);
      this.closed();
      for (const { handled } of this.messages.splice(0)) handled();
      this.link.close();
    }
    this.working = undefined;
    this.onProgress();
  }

  private async handle(message: Exclude<HostMessage, TransferMessage>): Promise<void> {
    if (message.type === 'error') throw new Error(message.message);
    if (message.type === 'paused') this.progress.paused = message.reason;
    else if (message.type === 'current') {
      this.current = true;
      this.unanswered--;
    } else if (message.type === 'welcome') {
      this.host = message.host;
      const { epoch, afresh } = message;
      await this.queue.change({ author: USER }, async ({ batch }) => {
        if (afresh) await startAfresh(this.queue, this.tracking, afresh, batch);
        this.tracking.moveTo(afresh ? { epoch, cursor: 0, latest: 0 } : { epoch }, batch);
      });
      this.incoming = this.newIncoming();
    } else {
      await this.queue.change({ author: USER }, async ({ batch }) => {
        if (message.type === 'refused')
          for (const refusal of message.refusals) this.outgoing.refuse(refusal, batch);
        for (const news of message.type === 'news' ? message.news : []) {
          if (news.ack !== undefined) {
            await this.outgoing.acknowledge(news, batch);
            this.tracking.moveTo({ latest: Math.max(news.rev, this.tracking.position.latest) }, batch);
          }
          this.incoming.add(news);
        }
      });
    }
  }

  private async step(): Promise<void> {
    clearTimeout(this.recheck);
    const wasHeld = this.held;
    this.held = this.tracking.isPaused;
    // What a checkout put back must be taken in before anything counts as an edit.
    if (wasHeld && !this.held) await this.queue.settle();
    if (!this.held) await this.exchange();
    if (this.held || this.outgoing.isWaiting)
      this.recheck = setTimeout(() => this.wake(), DELETIONS_RECHECK_MS);
  }

  private async exchange(): Promise<void> {
    await this.queue.change({ author: USER }, ({ batch }) =>
      rematch(this.queue, this.tracking, this.incoming.entries(), batch),
    );
    await this.queue.change({ author: USER }, ({ batch }) => this.incoming.adopt(batch));
    const wants = await this.queue.between(() => this.incoming.nextWants());
    if (wants.length > 0) void send(this.link, { type: 'want', wants });

    const author = { name: USER.name, device: this.host };
    this.tracking.own.add(author);
    const ready = this.incoming.ready();
    await eachThatCan(
      ready,
      (news) => this.queue.change({ author }, (draft) => this.incoming.apply(news, draft)),
      (news, error) => this.incoming.fail(news, error),
    );

    const batches = await this.queue.change({ author: USER }, ({ batch }) => {
      this.held = this.tracking.isPaused;
      return this.held ? [] : this.outgoing.next(batch, (id) => this.incoming.has(id));
    });
    if (batches.length > 0) void send(this.link, { type: 'batches', batches });
    if (ready.length > 0 || batches.length > 0) this.due = true;
  }
}
