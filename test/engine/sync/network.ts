import { setImmediate } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { Folder } from '../../../src/engine/changes/folder.ts';
import { DiskStore } from '../../../src/engine/files/disk-store.ts';
import { MemoryState } from '../../../src/engine/state/memory-state.ts';
import { SyncHost } from '../../../src/engine/sync/host/sync-host.ts';
import type { Session } from '../../../src/engine/sync/protocol.ts';
import { SyncReplica } from '../../../src/engine/sync/replica/sync-replica.ts';
import { Tracking } from '../../../src/engine/sync/replica/tracking.ts';
import { tempFolder, writeFiles } from '../../support/temp.ts';
import { filesIn } from '../../support/tree.ts';

type Files = Record<string, string | Uint8Array>;

/** A real folder whose saves are taken in when the test says so. */
class Side {
  readonly root: string;
  readonly blobs = tempFolder();
  state = new MemoryState();
  queue!: Folder;

  constructor(files: Files) {
    this.root = tempFolder(files);
  }

  protected async openQueue(): Promise<void> {
    // Tests save quicker than any editor, and always on top of what is there.
    this.queue = await Folder.open({
      store: new DiskStore(this.root, { blobs: this.blobs }),
      state: this.state,
      savesAreExact: () => true,
    });
  }

  async save(files: Files): Promise<void> {
    writeFiles(this.root, files);
    await this.queue.settle();
    await this.queue.settleLargeFiles();
  }

  /** Every file but the inbox's. */
  get files(): Record<string, string> {
    return Object.fromEntries(
      Object.entries(filesIn(this.root)).filter(([path]) => !path.startsWith('inbox/')),
    );
  }

  get notes(): string[] {
    return Object.entries(filesIn(this.root)).flatMap(([path, text]) =>
      path.startsWith('inbox/') ? [text] : [],
    );
  }
}

export class TestHost extends Side {
  sync!: SyncHost;
  paused: string | undefined;
  /** The contents that this host's history holds. */
  readonly history = new Set<string>();
  readonly replicas: TestReplica[] = [];

  static async start(files: Files = {}): Promise<TestHost> {
    const host = new TestHost(files);
    await host.open();
    onTestFinished(() => host.stop());
    return host;
  }

  async open(): Promise<void> {
    await this.openQueue();
    await this.queue.rescan();
    const pause = { reason: () => this.paused, isBrief: () => false };
    this.sync = await SyncHost.open({
      queue: this.queue,
      state: this.state,
      device: 'host',
      pause,
      holds: (hash) => this.history.has(hash),
    });
  }

  async stop(): Promise<void> {
    for (const replica of this.replicas) await replica.disconnect();
    await this.sync.close();
    await this.queue.close();
  }

  async join(files: Files = {}): Promise<TestReplica> {
    const replica = new TestReplica(this, `replica${this.replicas.length}`, files);
    this.replicas.push(replica);
    await replica.open();
    onTestFinished(() => replica.stop());
    await replica.synced();
    return replica;
  }

  /** Twice round, since what the last replica sends is news to the first. */
  async synced(): Promise<void> {
    for (const replica of [...this.replicas, ...this.replicas]) await replica.synced();
  }
}

export class TestReplica extends Side {
  tracking!: Tracking;
  session: SyncReplica | undefined;
  bytes = 0;
  /** Messages on their way. They are delivered by `deliver`, or by `synced`. */
  toHost: Uint8Array[] = [];
  toReplica: Uint8Array[] = [];
  private atHost: Session | undefined;

  constructor(
    private readonly host: TestHost,
    private readonly id: string,
    files: Files,
  ) {
    super(files);
  }

  async open(): Promise<void> {
    await this.openQueue();
    this.tracking = await Tracking.open(this.queue, this.state);
    await this.queue.rescan();
  }

  async stop(): Promise<void> {
    await this.disconnect();
    await this.queue.close();
  }

  connect(): SyncReplica {
    const link = (messages: Uint8Array[]) => ({
      send: async (bytes: Uint8Array) => {
        this.bytes += bytes.length;
        messages.push(bytes);
      },
      close: () => {},
    });
    this.atHost ??= this.host.sync.connect(this.id, link(this.toReplica));
    this.session ??= new SyncReplica(this.queue, this.tracking, link(this.toHost));
    return this.session;
  }

  /** Whatever is on its way is lost. */
  async disconnect(): Promise<void> {
    this.atHost?.closed();
    this.session?.closed();
    await this.session?.finished();
    this.atHost = this.session = undefined;
    [this.toHost, this.toReplica] = [[], []];
  }

  /** Delivers the next message one way, and lets both sides work on it. */
  async deliver(direction: 'toHost' | 'toReplica'): Promise<void> {
    const message = this[direction].shift();
    if (message) void (direction === 'toHost' ? this.atHost : this.session)?.receive(message);
    await setImmediate();
    await this.host.queue.between(() => {});
    await this.session?.finished();
  }

  async synced(): Promise<void> {
    const session = this.connect();
    session.ping();
    while (!session.progress.settled) {
      if (session.progress.error) throw new Error(session.progress.error);
      await this.deliver('toHost');
      await this.deliver('toReplica');
    }
  }
}
