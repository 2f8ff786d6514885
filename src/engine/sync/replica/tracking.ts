import type { Change, ChangeQueue, Follower } from '../../changes/change.ts';
import { type Content, contentOf, sameVersion } from '../../files/content.ts';
import { StateBatch, type StateStore } from '../../state/state-store.ts';
import { DeletionGuard } from '../deletion-guard.ts';
import { FileDocs } from '../file-docs.ts';
import type { DocVersion, Doubt, Placed } from '../protocol.ts';

export interface Tracked {
  readonly id: string;
  /** Where the file is on this device, or was when it was deleted. Absent if another file took that path. */
  readonly path?: string;
  /** The last version that the host is known to have. The next batch is merged from it. */
  readonly base?: Placed;
  /** Which of the host's documents has the text of `base`, if this device holds one. */
  readonly doc?: DocVersion;
  /** Set from starting afresh until the host has judged `base`. */
  readonly doubt?: Doubt;
  /** The id is from before starting afresh. */
  readonly unmatched?: boolean;
  /** The batch that awaits its acknowledgement. Without `file` it is a deletion. */
  readonly sent?: { seq: number; file?: Placed };
}

export interface Position {
  epoch?: string;
  /** Every row of the catalog up to this revision has been applied. */
  cursor: number;
  /** The highest revision that anything here may rest on. */
  latest: number;
}

/** Numbers start anywhere, so that state restored from a backup does not reuse one. */
export const randomSeq = (): number => Math.floor(Math.random() * 2 ** 30);

const POSITION = 'replica/position';
const FILE = 'replica/file/';
const BASE = 'replica/base/';
const SENT = 'replica/sent/';

/** What a replica has agreed on with its host, and so what it has not sent. Follows the folder offline too. */
export class Tracking implements Follower {
  readonly docs: FileDocs;
  /** Ids of tracked files that differ from their base, or await an acknowledgement. */
  readonly changed = new Set<string>();
  /** Paths that the host has never heard of. */
  readonly untracked = new Set<string>();
  onChange = (): void => {};
  /** Nothing is sent or written while git has put other files in the folder, or is briefly at work. */
  pause: { reason(): string | undefined; isBrief(): boolean } | undefined;
  /** A file as this device last had it in git: the base to fall back on when its state is lost. */
  lastCommitted: ((path: string) => Promise<Content | undefined>) | undefined;
  /** Changes that apply the host's news keep their own records. */
  readonly own = new WeakSet<Change['author']>();
  private readonly guard = new DeletionGuard();
  private readonly byId = new Map<string, Tracked>();
  private readonly byPath = new Map<string, Tracked>();

  private constructor(
    private readonly queue: ChangeQueue,
    private readonly state: StateStore,
    public position: Position,
  ) {
    this.docs = new FileDocs(state, 'replica/doc/');
  }

  /** Open it before the folder's first scan, so that no base is missed. */
  static async open(queue: ChangeQueue, state: StateStore): Promise<Tracking> {
    const tracking = new Tracking(
      queue,
      state,
      (await state.get<Position>(POSITION)) ?? { cursor: 0, latest: 0 },
    );
    for (const [id, tracked] of await state.entries<Tracked>(FILE)) tracking.index(id, tracked);
    for (const path of queue.files.keys()) tracking.classify(path);
    queue.addFollower(tracking);
    return tracking;
  }

  get(id: string): Tracked | undefined {
    return this.byId.get(id);
  }

  get size(): number {
    return this.byId.size;
  }

  all(): Iterable<Tracked> {
    return this.byId.values();
  }

  get isPaused(): boolean {
    return Boolean(this.pause?.isBrief() || this.pause?.reason());
  }

  at(path: string): Tracked | undefined {
    return this.byPath.get(path);
  }

  /** A file that this device leaves out has not been deleted, and has nothing to send. */
  isLeftOut({ path }: Tracked): boolean {
    return path !== undefined && !this.queue.files.has(path) && this.queue.leavesOut(path);
  }

  /** The deletions that have not been sent, and whether they may be. */
  deletions(): { files: Tracked[]; verdict: ReturnType<DeletionGuard['verdict']> } {
    const files = [...this.changed]
      .flatMap((id) => this.get(id) ?? [])
      .filter((file) => this.isDeleted(file));
    return { files, verdict: this.guard.verdict(files.length, this.byId.size) };
  }

  isDeleted(tracked: Tracked): boolean {
    return !tracked.sent && !this.queue.files.has(tracked.path ?? '') && !this.isLeftOut(tracked);
  }

  /** Answers a mass deletion: each file is either queued for the host, or forgotten and so fetched again. */
  async answerDeletions(answer: 'confirm' | 'restore'): Promise<void> {
    const batch = new StateBatch();
    for (const tracked of this.deletions().files) {
      if (answer === 'confirm') this.set({ ...tracked, sent: { seq: randomSeq() } }, batch);
      else this.forget(tracked.id, batch);
    }
    if (answer === 'restore') this.moveTo({ cursor: 0 }, batch);
    await batch.store(this.state);
  }

  follow(change: Change, batch: StateBatch): void {
    if (!this.own.has(change.author)) this.guard.saw(change);
    for (const { path, before, after, from } of this.own.has(change.author) ? [] : change.files) {
      const here = this.at(path);
      const moved = from === undefined ? undefined : this.at(from);
      if (here && before && before.hash === here.base?.hash && after?.hash !== before.hash) {
        batch.put(BASE + here.id, before.bytes);
      }
      if (moved && here) this.set({ ...here, path: undefined }, batch);
      if (moved) this.set({ ...moved, path }, batch);
    }
    batch.onStored(() => {
      for (const { path } of change.files) this.classify(path);
      this.onChange();
    });
  }

  async baseContent({ id, path, base }: Tracked): Promise<Content | undefined> {
    if (path && base && this.queue.files.get(path)?.hash === base.hash)
      return (await this.queue.contents([path]))[0];
    const bytes = base && (await this.state.get<Uint8Array>(BASE + id));
    const content = bytes && contentOf(bytes);
    return content?.hash === base?.hash ? content : undefined;
  }

  sentBytes(id: string): Promise<Uint8Array | undefined> {
    return this.state.get(SENT + id);
  }

  /** `copies` are the bytes of the base and of the batch; a key that is present with no value drops that copy. */
  set(tracked: Tracked, batch: StateBatch, copies: { base?: Uint8Array; sent?: Uint8Array } = {}): void {
    if ('base' in copies) batch.put(BASE + tracked.id, copies.base);
    if ('sent' in copies) batch.put(SENT + tracked.id, copies.sent);
    batch.put(FILE + tracked.id, tracked);
    batch.onStored(() => this.index(tracked.id, tracked));
  }

  forget(id: string, batch: StateBatch): void {
    for (const prefix of [FILE, BASE, SENT]) batch.delete(prefix + id);
    this.docs.drop(id, batch);
    batch.onStored(() => this.index(id, undefined));
  }

  moveTo(moved: Partial<Position>, batch: StateBatch): void {
    const position = { ...this.position, ...moved };
    if (JSON.stringify(position) === JSON.stringify(this.position)) return;
    batch.put(POSITION, position);
    batch.onStored(() => {
      this.position = position;
    });
  }

  private index(id: string, tracked: Tracked | undefined): void {
    const old = this.byId.get(id);
    if (old?.path !== undefined && this.at(old.path) === old) this.byPath.delete(old.path);
    if (tracked) this.byId.set(id, tracked);
    else this.byId.delete(id);
    if (tracked?.path !== undefined) this.byPath.set(tracked.path, tracked);
    if (tracked && tracked.path === undefined) this.changed.add(id);
    else this.changed.delete(id);
    for (const path of [old?.path, tracked?.path]) if (path !== undefined) this.classify(path);
  }

  private classify(path: string): void {
    const tracked = this.at(path);
    const local = this.queue.files.get(path);
    if (local && !tracked) this.untracked.add(path);
    else this.untracked.delete(path);
    if (!tracked) return;
    const agreed =
      !tracked.sent && !tracked.doubt && tracked.base?.path === path && sameVersion(local, tracked.base);
    if (agreed) this.changed.delete(tracked.id);
    else this.changed.add(tracked.id);
  }
}
