import {
  type Cause,
  type Change,
  type ChangeQueue,
  type Draft,
  type Follower,
  type Screened,
  USER,
} from '../changes/change.ts';
import type { Folder } from '../changes/folder.ts';
import type { Diagnostic } from '../diagnostic.ts';
import { CrewfoldError } from '../errors.ts';
import { type Content, plainVersion, type Version } from '../files/content.ts';
import type { StateBatch, StateStore } from '../state/state-store.ts';
import type { Hold, Origin, Withhold } from './hold.ts';
import { Screening } from './screening.ts';

const HOLDS = 'withheld/';

export interface WithholdingOptions {
  queue: Folder;
  state: StateStore;
  withhold: Withhold;
  lastCommitted(path: string): Promise<Uint8Array | undefined>;
}

/**
 * The folder as sync, rooms and history see it. For a withheld file they read and write its shared version, and
 * never learn of the one on this disk.
 */
export class Withholding implements ChangeQueue {
  private readonly followers: Follower[] = [];
  private readonly origins = new WeakMap<StateBatch, Origin>();
  /** The holds of the latest change, whose content state may show before memory does. */
  private latest: ReadonlyMap<string, Hold | undefined> = new Map();
  private sharedFiles: Map<string, Version> | undefined;

  private constructor(
    private readonly options: WithholdingOptions,
    private readonly holds: Map<string, Hold>,
  ) {}

  /** Open it before the folder's first scan. */
  static async open(options: WithholdingOptions): Promise<Withholding> {
    const opened = new Withholding(options, new Map(await options.state.entries<Hold>(HOLDS)));
    options.queue.screen = (change, batch, saved) => opened.screen(change, batch, saved);
    return opened;
  }

  get files(): ReadonlyMap<string, Version> {
    if (this.holds.size === 0) return this.options.queue.files;
    if (!this.sharedFiles) {
      this.sharedFiles = new Map(this.options.queue.files);
      for (const [path, { shared }] of this.holds) this.show(path, shared);
    }
    return this.sharedFiles;
  }

  get blobs() {
    return this.options.queue.blobs;
  }

  async contents(paths: string[]): Promise<(Content | undefined)[]> {
    const holdOf = (path: string) => this.holds.get(path) ?? this.latest.get(path);
    const before = paths.map(holdOf);
    const contents = await this.options.queue.contents(paths);
    return paths.map((path, at) => {
      const hold = holdOf(path) ?? before[at];
      return hold ? hold.shared : contents[at];
    });
  }

  /** Of a file that has never been shared, git or another device may still have an older version. */
  leavesOut(path: string): boolean {
    const hold = this.holds.get(path);
    return hold ? !hold.base && !hold.shared : this.options.queue.leavesOut(path);
  }

  diagnostics(): Diagnostic[] {
    const withheld = [...this.holds].flatMap(([path, { problems }]) =>
      problems.map((it) => ({ path, ...it })),
    );
    return [...this.options.queue.diagnostics(), ...withheld];
  }

  addFollower(follower: Follower): void {
    this.followers.push(follower);
  }

  settle(): Promise<void> {
    return this.options.queue.settle();
  }

  between<T>(work: () => T | Promise<T>): Promise<T> {
    return this.options.queue.between(work);
  }

  change<T>(cause: Cause, work: (draft: Draft) => T | Promise<T>): Promise<T> {
    return this.options.queue.change(cause, async (draft) => {
      const [read, written] = [new Set<string>(), new Set<string>()];
      const result = await work({
        batch: draft.batch,
        isFolder: (path) => draft.isFolder(path),
        read: async (path) => {
          const content = await draft.read(path);
          const hold = read.add(path) && !written.has(path) && this.holds.get(path);
          return hold ? hold.shared : content;
        },
        write: (path, data, options) => written.add(path) && draft.write(path, data, options),
        remove: (path) => written.add(path) && draft.remove(path),
      });
      // Reading takes in saves, and one of them may begin a hold.
      for (const path of written) if (!read.has(path)) await draft.read(path);
      const sharedWrites = new Map<string, Content | undefined>();
      for (const path of written) if (this.holds.has(path)) sharedWrites.set(path, await draft.read(path));
      this.origins.set(draft.batch, { sharedWrites });
      return result;
    });
  }

  async withholds(path: string, content: Content, shared: Content | undefined): Promise<boolean> {
    return (await this.check(path, content, shared)).length > 0;
  }

  /** Shares a withheld file as it is now. */
  allow(path: string): Promise<void> {
    return this.options.queue.change({ author: USER, summary: `Allow ${path}` }, async (draft) => {
      if (!(await draft.read(path)))
        throw new CrewfoldError(
          'not-found',
          'no-file',
          this.options.queue.refusal(path) ?? `There is no file ${path}.`,
        );
      if (!this.holds.has(path))
        throw new CrewfoldError(
          'conflict',
          'not-withheld',
          `${path} is not held back on this device. \`crewfold check\` lists the files that are.`,
        );
      this.origins.set(draft.batch, { review: { path, allows: true } });
    });
  }

  /** The shared version may have gained the same words, or another name. If this fails, the next save does it. */
  private review(path: string): void {
    const work = ({ batch }: Draft) => void this.origins.set(batch, { review: { path, allows: false } });
    this.options.queue.change({ author: USER }, work).catch(() => {});
  }

  private check(path: string, content: Content, shared: Content | undefined) {
    const lastCommitted = () => this.options.lastCommitted(path);
    return this.options.withhold.check({ path, content, shared, lastCommitted });
  }

  private async screen(change: Change, batch: StateBatch, saved?: ReadonlySet<string>): Promise<Screened> {
    const around = {
      holds: this.holds,
      mask: this.options.withhold.mask.bind(this.options.withhold),
      check: this.check.bind(this),
      own: async (path: string) => (await this.options.queue.contents([path]))[0],
    };
    const { own, shared, holds } = await new Screening(
      around,
      change,
      this.origins.get(batch) ?? { saved },
    ).run();
    this.latest = holds;
    for (const [path, hold] of holds) batch.put(HOLDS + path, hold);
    const stored = () => {
      for (const [path, hold] of holds) hold ? this.holds.set(path, hold) : this.holds.delete(path);
      if (this.holds.size === 0) this.sharedFiles = undefined;
      for (const { path, after } of shared) this.show(path, after);
      for (const [path, hold] of this.origins.get(batch)?.sharedWrites ? holds : [])
        if (hold) this.review(path);
    };
    const follow = async () => {
      batch.onStored(stored);
      if (shared.length > 0)
        for (const follower of this.followers) await follower.follow({ ...change, files: shared }, batch);
    };
    return { files: own, follow };
  }

  private show(path: string, content: Content | undefined): void {
    if (content) this.sharedFiles?.set(path, plainVersion(content));
    else this.sharedFiles?.delete(path);
  }
}
