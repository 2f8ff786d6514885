import { StateBatch, type StateStore } from '../state/state-store.ts';
import type { ObjectId } from './git/object.ts';
import type { Repository } from './git/repository.ts';
import { differences } from './git/tree-paths.ts';
import type { Group, Pending } from './pending.ts';

/** One move of the branch. */
interface Landing {
  readonly parent: ObjectId | undefined;
  readonly tip: ObjectId;
  /** The groups that it commits, while state still has them. */
  readonly groups: readonly number[];
}

const LANDINGS = 'history/landing/';
const MAX_COMMITS_SINCE = 1000;

/**
 * The branch, git's index and our state cannot change at once. So each move of the branch is announced in state
 * first, and struck out when the other two have followed: a crash in between neither repeats nor drops a commit.
 */
export class Landings {
  /** The branch has moved, and the index has not. */
  private unindexed: Landing[] = [];
  private committed: Group[] = [];
  private finished: ObjectId[] = [];

  constructor(
    private readonly repository: Repository,
    private readonly pending: Pending,
    private readonly state: StateStore,
  ) {}

  get indexIsBehind(): boolean {
    return this.unindexed.length > 0;
  }

  /** Sorts out what the last run announced. */
  async recover(tip: ObjectId | undefined): Promise<void> {
    for (const [, landing] of await this.state.entries<Landing>(LANDINGS)) {
      const groups = this.pending.all().filter((group) => landing.groups.includes(group.id));
      if (this.isOnBranch(landing, tip)) this.landed(landing.parent, landing.tip, groups);
      else this.abandon(landing.tip);
    }
    await this.save();
  }

  async announce(parent: ObjectId | undefined, tip: ObjectId, groups: readonly Group[]): Promise<void> {
    const batch = new StateBatch();
    // The same commit, made again within a second, has the same id.
    this.finished = this.finished.filter((id) => id !== tip);
    this.pending.saveSeals(batch);
    batch.put(LANDINGS + tip, { parent, tip, groups: groups.map((group) => group.id) } satisfies Landing);
    await batch.store(this.state);
  }

  abandon(tip: ObjectId): void {
    this.finished.push(tip);
  }

  /** With no `tip`, the groups turned out to change nothing. */
  landed(parent: ObjectId | undefined, tip: ObjectId | undefined, groups: readonly Group[]): void {
    for (const group of groups) this.pending.forget(group);
    this.committed.push(...groups);
    if (tip) this.unindexed.push({ parent, tip, groups: [] });
  }

  /** The caller holds the index's lock. */
  async updateIndex(tip: ObjectId | undefined): Promise<void> {
    const { objects } = this.repository;
    const paths = this.unindexed.flatMap((landing) =>
      Array.from(
        differences(objects, objects.treeOf(landing.parent), objects.treeOf(landing.tip)),
        (d) => d.path,
      ),
    );
    await this.repository.updateIndex(objects.treeOf(tip), paths);
    this.finished.push(...this.unindexed.map((landing) => landing.tip));
    this.unindexed = [];
  }

  /** Drops from state what is no longer needed. */
  async save(): Promise<void> {
    if (this.committed.length + this.finished.length === 0) return;
    const batch = new StateBatch();
    for (const group of this.committed) this.pending.erase(group, batch);
    for (const tip of this.finished) batch.delete(LANDINGS + tip);
    for (const landing of this.unindexed) batch.put(LANDINGS + landing.tip, landing);
    await batch.store(this.state);
    this.committed = [];
    this.finished = [];
  }

  private isOnBranch(landing: Landing, tip: ObjectId | undefined): boolean {
    const { objects } = this.repository;
    let id = tip;
    for (let steps = 0; id && id !== landing.parent && steps < MAX_COMMITS_SINCE; steps++) {
      if (id === landing.tip) return true;
      id = objects.find(id) && objects.commit(id).parents[0];
    }
    return false;
  }
}
