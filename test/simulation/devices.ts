import type { Change } from '../../src/engine/changes/change.ts';
import { Folder } from '../../src/engine/changes/folder.ts';
import type { Diagnostic } from '../../src/engine/diagnostic.ts';
import { messageOf } from '../../src/engine/errors.ts';
import { MemoryState } from '../../src/engine/state/memory-state.ts';
import type { StateStore } from '../../src/engine/state/state-store.ts';
import { SyncHost } from '../../src/engine/sync/host/sync-host.ts';
import { SyncReplica } from '../../src/engine/sync/replica/sync-replica.ts';
import { Tracking } from '../../src/engine/sync/replica/tracking.ts';
import { MemoryStore } from '../engine/files/memory-store.ts';
import type { Chance } from './chance.ts';
import { after } from './clock.ts';
import { Process } from './process.ts';
import { Wire } from './wire.ts';

/** When it is asked to, or after a quiet spell. */
const COMMIT_AFTER_MS = [20, 3000];

export type Answer = 'confirm' | 'restore';
export type Way = 'toHost' | 'toReplica';

/** What the devices of one run share. */
export interface Surroundings {
  readonly chance: Chance;
  /** Counts writes and messages. */
  activity: number;
  /** Errors that no honest device should meet. */
  readonly errors: string[];
}

/** A folder and its device state, which outlast the processes that run on them. */
export abstract class Device {
  readonly disk = new MemoryStore();
  state = new MemoryState();
  process: Process | undefined;
  /** Set while the hub is ready. */
  queue: Folder | undefined;

  constructor(
    readonly name: string,
    protected readonly around: Surroundings,
  ) {}

  start(): void {
    if (this.process) return;
    const process = new Process(this.around.chance, {
      wrote: () => this.around.activity++,
      died: () => {
        this.process = this.queue = undefined;
        this.died();
      },
    });
    this.process = process;
    const state = process.state(this.state);
    this.inBackground(async () => {
      const queue = await Folder.open({ store: process.files(this.disk), state });
      const ready = await this.open(queue, state);
      if (!process.alive) return;
      this.queue = queue;
      ready();
    });
  }

  /** Answers a mass deletion, if one is held. */
  answer(answer: Answer): void {
    this.inBackground(() => this.answerDeletions(answer));
  }

  diagnostics(): Diagnostic[] {
    return this.queue?.diagnostics() ?? [];
  }

  protected inBackground(work: () => Promise<void>): void {
    work().catch((error) => this.around.errors.push(`${this.name}: ${messageOf(error)}`));
  }

  /** Opens the folder as the hub does, and returns what makes the device reachable. */
  protected abstract open(queue: Folder, state: StateStore): Promise<() => void>;
  protected abstract died(): void;
  protected abstract answerDeletions(answer: Answer): Promise<void>;
}

export class Host extends Device {
  sync: SyncHost | undefined;
  /** The contents that git would hold. It lies in the folder, so it outlasts the state. */
  history = new Set<string>();

  protected async open(queue: Folder, state: StateStore) {
    const { process } = this;
    const commit = async ({ files }: Change) => {
      await after(this.around.chance.pick(COMMIT_AFTER_MS));
      await queue.between(() => {
        for (const file of files) if (file.after && process?.alive) this.history.add(file.after.hash);
      });
    };
    queue.addFollower({ follow: (change, batch) => batch.onStored(() => void commit(change)) });
    await queue.watch();
    const holds = (hash: string) => this.history.has(hash);
    const sync = await SyncHost.open({ queue, state, device: this.name, holds });
    return () => {
      this.sync = sync;
    };
  }

  protected died(): void {
    void this.sync?.close();
    this.sync = undefined;
  }

  protected async answerDeletions(answer: Answer): Promise<void> {
    const { sync } = this;
    if (!sync || (await sync.heldDeletions()).length === 0) return;
    await (answer === 'confirm' ? sync.confirmDeletions() : sync.restoreDeletions());
  }
}

interface Connection {
  session: SyncReplica;
  toHost: Wire;
  toReplica: Wire;
}

export class Replica extends Device {
  tracking: Tracking | undefined;
  connection: Connection | undefined;
  partitioned = false;
  /** What becomes of a message on its way. */
  garble = (bytes: Uint8Array, _way: Way): Uint8Array => bytes;
  /** Until the last connection has stopped touching the folder, there is no next one. */
  private leaving: Promise<void> | undefined;

  connect({ sync }: Host): void {
    const { queue, tracking, around } = this;
    if (!sync || !queue || !tracking || this.partitioned || this.connection || this.leaving) return;
    const sending = (way: Way) => (bytes: Uint8Array) => {
      around.activity++;
      return this.garble(bytes, way);
    };
    const toHost = new Wire(around.chance, { sent: sending('toHost'), ended: () => toReplica.close() });
    const toReplica: Wire = new Wire(around.chance, {
      sent: sending('toReplica'),
      ended: () => this.connection?.toReplica === toReplica && this.disconnect(),
    });
    toHost.receiver = sync.connect(this.name, toReplica);
    const session = new SyncReplica(queue, tracking, toHost);
    toReplica.receiver = session;
    this.connection = { session, toHost, toReplica };
  }

  /** What this device has sent may still reach the host, even after its next connection has begun. */
  disconnect(): void {
    if (!this.connection) return;
    const { session, toHost, toReplica } = this.connection;
    this.connection = toReplica.receiver = undefined;
    if (session.progress.error) this.around.errors.push(`${this.name}: ${session.progress.error}`);
    session.closed();
    toHost.close();
    const leaving = session.finished().then(() => {
      if (this.leaving === leaving) this.leaving = undefined;
    });
    this.leaving = leaving;
  }

  override diagnostics(): Diagnostic[] {
    return [...super.diagnostics(), ...(this.connection?.session.diagnostics() ?? [])];
  }

  protected async open(queue: Folder, state: StateStore) {
    const tracking = await Tracking.open(queue, state);
    await queue.watch();
    return () => {
      this.tracking = tracking;
    };
  }

  protected died(): void {
    this.disconnect();
    this.tracking = this.leaving = undefined;
  }

  protected async answerDeletions(answer: Answer): Promise<void> {
    const { queue, tracking } = this;
    if (!queue || tracking?.deletions().verdict !== 'ask') return;
    this.disconnect();
    const answered = Promise.resolve(this.leaving).then(async () => {
      await queue.between(() => tracking.answerDeletions(answer));
      if (this.leaving === answered) this.leaving = undefined;
    });
    this.leaving = answered;
    await answered;
  }
}
