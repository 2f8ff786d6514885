import { EventEmitter, once } from 'node:events';
import type { WebSocket } from 'ws';
import type { ChangeQueue } from '../engine/changes/change.ts';
import type { Diagnostic } from '../engine/diagnostic.ts';
import { CrewfoldError, codeOf } from '../engine/errors.ts';
import { questionAbout } from '../engine/sync/deletion-guard.ts';
import { MAX_MESSAGE_BYTES, PROTOCOL } from '../engine/sync/protocol.ts';
import { SyncReplica } from '../engine/sync/replica/sync-replica.ts';
import type { Tracking } from '../engine/sync/replica/tracking.ts';
import type { Endpoint } from './api-client.ts';
import { retryDelay } from './back-off.ts';
import { dial } from './dial.ts';
import { disconnected, refused, unreachable } from './link-problems.ts';
import { feed, linkOver } from './socket.ts';

/** A replica's connection to its host, made again whenever it is lost. */
export class HostLink {
  /** Why there is no connection. */
  problem: string | undefined;
  /** Delivers what travels beside sync. It runs on every new connection, `sync` waits for it, and it never rejects. */
  errand = async (): Promise<void> => {};
  private readonly events = new EventEmitter().setMaxListeners(0);
  private socket: WebSocket | undefined;
  private session: SyncReplica | undefined;
  private failures = 0;
  private timer: NodeJS.Timeout | undefined;
  private stopped = false;

  constructor(
    private readonly queue: ChangeQueue,
    private readonly tracking: Tracking,
    private readonly host: Endpoint & { name: string },
  ) {}

  get connected(): boolean {
    return this.session !== undefined;
  }

  get pauseReason(): string | undefined {
    const { length } = this.heldDeletions();
    return length > 0 ? questionAbout(length) : this.hostPause;
  }

  private get hostPause(): string | undefined {
    const reason = this.session?.progress.paused;
    return reason && `On the host: ${reason}`;
  }

  heldDeletions(): string[] {
    const { files, verdict } = this.tracking.deletions();
    return verdict === 'ask' ? files.flatMap(({ base }) => base?.path ?? []) : [];
  }

  confirmDeletions(): Promise<void> {
    return this.answerDeletions('confirm');
  }

  restoreDeletions(): Promise<void> {
    return this.answerDeletions('restore');
  }

  get unsent(): number {
    const { changed, untracked } = this.tracking;
    const tracked = [...changed].flatMap((id) => this.tracking.get(id) ?? []);
    return untracked.size + tracked.filter((file) => !this.tracking.isLeftOut(file)).length;
  }

  /** Whether the host has told of changes that have not arrived. */
  get isBehind(): boolean {
    const { epoch, cursor, latest } = this.tracking.position;
    return epoch === undefined || cursor < latest;
  }

  diagnostics(): Diagnostic[] {
    return this.session?.diagnostics() ?? [];
  }

  connect(): void {
    if (this.socket || this.stopped) return;
    clearTimeout(this.timer);
    const socket = dial(this.host, { route: 'sync', protocol: PROTOCOL, maxPayload: MAX_MESSAGE_BYTES });
    this.socket = socket;
    let problem: string | undefined;
    socket.on('error', (error) => {
      if (codeOf(error) === 'wrong-certificate') problem = error.message;
    });
    socket.on('unexpected-response', (_request, response) => {
      problem = refused(this.host, response);
      socket.terminate();
    });
    socket.on('open', () => {
      this.problem = undefined;
      this.session = new SyncReplica(this.queue, this.tracking, linkOver(socket), () => {
        if (this.session?.progress.settled) this.failures = 0;
        this.events.emit('progress');
      });
      void this.errand();
      // The host passes on the edits of every device, so no rate is too high for it.
      feed(socket, this.session, { messagesPerBeat: Number.POSITIVE_INFINITY });
    });
    socket.on('close', (_code, reason) => {
      void this.lost(reason.length > 0 ? disconnected(this.host, String(reason)) : problem);
    });
  }

  /** Resolves once both sides have all that the other had. Rejects, naming the host, if that cannot be now. */
  async sync(signal?: AbortSignal, onProgress?: (filesLeft: number) => void): Promise<void> {
    this.connect();
    const { socket } = this;
    this.session?.ping();
    while (!this.session?.progress.settled) {
      if (!socket || this.socket !== socket) {
        throw new CrewfoldError('unavailable', 'host-unreachable', this.problem ?? 'Sync has stopped.');
      }
      if (this.hostPause)
        throw new CrewfoldError('unavailable', 'host-paused', `Sync is paused. ${this.hostPause}`);
      await once(this.events, 'progress', { signal });
      if (this.session)
        onProgress?.(
          this.session.progress.receiving + this.tracking.changed.size + this.tracking.untracked.size,
        );
    }
    await this.errand();
  }

  /** Between two connections, since one that is open would move the cursor on again. */
  private async answerDeletions(answer: 'confirm' | 'restore'): Promise<void> {
    await this.close();
    await this.queue
      .between(() => this.tracking.answerDeletions(answer))
      .finally(() => {
        this.stopped = false;
      });
    // The answer is stored, so with the host away it takes effect later.
    await this.sync().catch(() => {});
  }

  async close(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    this.socket?.terminate();
    while (this.socket) await once(this.events, 'progress');
  }

  private async lost(problem: string | undefined): Promise<void> {
    const { session } = this;
    session?.closed();
    await session?.finished();
    const error = session?.progress.error;
    this.problem = problem ?? (error ? disconnected(this.host, error) : unreachable(this.host));
    this.session = this.socket = undefined;
    this.events.emit('progress');
    if (this.stopped) return;
    this.timer = setTimeout(() => this.connect(), retryDelay(this.failures++));
  }
}
