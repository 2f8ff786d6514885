import type { Author, Change, Follower } from '../../changes/change.ts';
import { messageOf } from '../../errors.ts';
import { blobRefIn } from '../../files/stand-in.ts';
import { MAX_TEXT_BYTES } from '../../limits.ts';
import type { StateBatch } from '../../state/state-store.ts';
import { eachThatCan } from '../attempts.ts';
import {
  type Batch,
  inMessages,
  isTransfer,
  type Link,
  type News,
  PROTOCOL,
  parse,
  protocolError,
  type Refusal,
  ReplicaMessage,
  type Session,
  type TransferMessage,
  type Want,
} from '../protocol.ts';
import { Catalog, entryOf } from './catalog.ts';
import { CatalogKeeper, type KeeperOptions } from './catalog-keeper.ts';
import { Decision, type Verdict } from './decide.ts';
import { Peer, withoutContent } from './peer.ts';
import { Revision } from './revision.ts';

export interface SyncHostOptions extends KeeperOptions {
  device: string;
  /** Whether this host's history has ever held that content. */
  holds?: (hash: string) => boolean;
}

const REMIND_MS = 1000;

/** Shares a folder with replicas. Open it after the folder's first scan. */
export class SyncHost implements Follower {
  private readonly peers = new Set<Peer>();
  /** Authors of the changes whose rows this host writes itself. */
  private readonly own = new WeakSet<Author>();
  private readonly keeper: CatalogKeeper;

  private constructor(
    private readonly options: SyncHostOptions,
    private readonly catalog: Catalog,
  ) {
    this.keeper = new CatalogKeeper(options, catalog, (news) => this.broadcast(news));
  }

  static async open(options: SyncHostOptions): Promise<SyncHost> {
    const host = new SyncHost(options, await Catalog.open(options.state));
    options.queue.addFollower(host);
    // If it fails or has to wait, it is tried again.
    await host.keeper.catchUp().catch(() => {});
    host.keeper.isInStep();
    return host;
  }

  get pauseReason(): string | undefined {
    return this.keeper.pauseReason;
  }

  async heldDeletions(): Promise<string[]> {
    if (!this.keeper.isInStep()) await this.keeper.catchUp();
    return this.keeper.heldDeletions;
  }

  confirmDeletions(): Promise<void> {
    return this.keeper.catchUp(true);
  }

  /** Has each replica start afresh, and so send what it has and the host lacks. */
  async restoreDeletions(): Promise<void> {
    await this.options.queue.between(() => {
      this.disconnectAll();
      return this.catalog.renew();
    });
    await this.keeper.catchUp();
  }

  isConnected(device: string): boolean {
    return [...this.peers].some((peer) => peer.device === device);
  }

  /** `device` has been authenticated by the caller. A fault closes this link and no other. */
  connect(device: string, link: Link): Session {
    const peer = new Peer(device, link, this.options.queue.blobs);
    this.peers.add(peer);
    const closed = () => {
      this.peers.delete(peer);
      peer.transfers.close();
    };
    return {
      closed,
      receive: async (bytes) => {
        try {
          const message = this.peers.has(peer) && parse(ReplicaMessage, bytes);
          if (message && isTransfer(message)) await peer.transfers.handle(message);
          else if (message)
            await peer.work.run(() => (this.peers.has(peer) ? this.handle(peer, message) : undefined));
        } catch (error) {
          closed();
          void peer.send({ type: 'error', message: messageOf(error) }).then(() => link.close());
        }
      },
    };
  }

  async follow(change: Change, batch: StateBatch): Promise<void> {
    if (!this.own.has(change.author)) await this.keeper.follow(change, batch);
  }

  async close(): Promise<void> {
    this.disconnectAll();
    await this.keeper.close();
  }

  private disconnectAll(): void {
    for (const peer of this.peers) {
      peer.transfers.close();
      peer.link.close();
    }
    this.peers.clear();
  }

  private async handle(peer: Peer, message: Exclude<ReplicaMessage, TransferMessage>): Promise<void> {
    if (message.type === 'hello') return this.welcome(peer, message);
    if (!peer.current) throw protocolError('it came before the greeting');
    if (message.type === 'ping') {
      await this.options.queue.settle();
      return this.inStep(peer, () => void peer.send({ type: 'current' }));
    }
    if (message.type === 'batches') return this.sort(peer, message.batches);
    for (const wants of inMessages(message.wants, ({ id }) => this.catalog.get(id)?.file?.size ?? 0)) {
      await this.answer(peer, wants);
    }
  }

  private async welcome(peer: Peer, hello: ReplicaMessage & { type: 'hello' }): Promise<void> {
    if (hello.protocol !== PROTOCOL) {
      const older = hello.protocol < PROTOCOL ? 'this device' : 'the host';
      throw protocolError(`the two devices run different versions; update Crewfold on ${older}`);
    }
    await this.inStep(peer, async () => {
      const afresh = this.catalog.epochs.afresh(hello.epoch, hello.latest);
      const epoch = await this.catalog.epochs.enter();
      void peer.send({ type: 'welcome', epoch, afresh, host: this.options.device });
      void peer.tell(this.catalog.after(afresh ? 0 : hello.cursor).map(entryOf));
      void peer.send({ type: 'current' });
      peer.current = true;
    });
  }

  private async answer(peer: Peer, wants: Want[]): Promise<void> {
    let sent: Promise<void> | undefined;
    await this.inStep(peer, async () => {
      const news: News[] = [];
      for (const want of wants) news.push(await this.contentFor(peer, want));
      sent = peer.tell(news);
    });
    await sent;
  }

  private async contentFor(peer: Peer, { id, have, vector }: Want): Promise<News> {
    const row = this.catalog.get(id);
    if (!row) throw protocolError(`there is no file ${id}`);
    const entry = { ...entryOf(row), answer: true };
    if (!row.file) return entry;
    if (row.file.edits === 0) {
      const [content] = await this.options.queue.contents([row.file.path]);
      return content?.hash === row.file.hash
        ? { ...entry, bytes: await peer.transfers.wrap(content.bytes) }
        : entry;
    }
    if (have?.origin !== row.file.origin) return { ...entry, update: await this.catalog.docs.stored(id) };
    const doc = await this.catalog.docs.take(id, row.file, undefined);
    return { ...entry, update: doc?.since(vector), onto: have };
  }

  /** Batches whose content comes in chunks wait for it by themselves, and hold up no other. */
  private async sort(peer: Peer, batches: Batch[]): Promise<void> {
    if (new Set(batches.map(({ id }) => id)).size < batches.length)
      throw protocolError('it names a file twice');
    const isInChunks = (batch: Batch) => blobRefIn(batch.bytes) || blobRefIn(batch.baseBytes);
    for (const batch of batches.filter(isInChunks)) {
      const { id, seq } = batch;
      this.takeInChunks(peer, batch).catch((error) =>
        peer.send({ type: 'refused', refusals: [{ id, seq, reason: messageOf(error) }] }),
      );
    }
    await this.take(
      peer,
      batches.filter((batch) => !isInChunks(batch)),
    );
  }

  private async takeInChunks(peer: Peer, batch: Batch): Promise<void> {
    const { transfers } = peer;
    // A base too large to be text is only ever compared by its hash.
    const base = (blobRefIn(batch.baseBytes)?.size ?? 0) <= MAX_TEXT_BYTES ? batch.baseBytes : undefined;
    for (const bytes of [batch.bytes, base]) await transfers.fetch(bytes);
    await peer.work.run(async () => {
      const bytes = batch.bytes && (await transfers.unwrap(batch.bytes));
      await this.take(peer, [
        { ...batch, bytes, baseBytes: base ? await transfers.unwrap(base) : batch.baseBytes },
      ]);
    });
  }

  private async take(peer: Peer, batches: Batch[]): Promise<void> {
    const refusals: Refusal[] = [];
    await eachThatCan(
      batches,
      async (some) => {
        let verdicts: Map<Batch, Verdict> | undefined;
        while (!verdicts && (await this.resumed(peer))) verdicts = await this.decide(peer, some);
        for (const [{ id, seq }, verdict] of verdicts ?? [])
          if (verdict === 'resend') refusals.push({ id, seq });
      },
      ({ id, seq }, error) => refusals.push({ id, seq, reason: messageOf(error) }),
    );
    if (refusals.length > 0) await peer.send({ type: 'refused', refusals });
  }

  private decide(peer: Peer, batches: Batch[]): Promise<Map<Batch, Verdict> | undefined> {
    const author = { name: 'user', device: peer.device };
    this.own.add(author);
    return this.options.queue.change({ author }, async (draft) => {
      const decision = new Decision(this.options.queue, this.catalog, draft, author, this.options.holds);
      if (this.peers.has(peer) && this.keeper.isInStep()) await decision.read(batches);
      if (!this.peers.has(peer) || !this.keeper.isInStep()) return undefined;
      const revision = new Revision(this.catalog, draft.batch);
      await decision.decide(batches, revision);
      const news = revision.finish();
      const answered = new Map(
        [...decision.verdicts].map(([{ id, seq }, verdict]) => [id, { seq, verdict }]),
      );
      const acknowledged = (item: News): News => {
        const { seq, verdict = 'resend' } = answered.get(item.id) ?? {};
        return verdict === 'resend'
          ? item
          : { ...withoutContent(item), ack: seq, exact: verdict === 'exact' };
      };
      draft.batch.onStored(() => {
        this.broadcast(news, peer);
        void peer.tell(news.map(acknowledged));
      });
      return decision.verdicts;
    });
  }

  private broadcast(news: News[], except?: Peer): void {
    for (const peer of this.peers) {
      if (peer.current && peer !== except) void peer.tell(peer.isSlow ? news.map(withoutContent) : news);
    }
  }

  /** Runs `work` between two changes, at a moment when the catalog shows the folder. */
  private async inStep(peer: Peer, work: () => void | Promise<void>): Promise<void> {
    let done = false;
    while (!done && (await this.resumed(peer))) {
      await this.options.queue.between(async () => {
        done = this.peers.has(peer) && this.keeper.isInStep();
        if (done) await work();
      });
    }
  }

  private async resumed(peer: Peer): Promise<boolean> {
    if (!this.keeper.isInStep()) {
      const tell = () => void peer.send({ type: 'paused', reason: this.pauseReason });
      // A short wait can turn into a pause with a reason.
      const reminder = setInterval(tell, REMIND_MS);
      tell();
      await this.keeper.resume();
      clearInterval(reminder);
      tell();
    }
    return this.peers.has(peer);
  }
}
