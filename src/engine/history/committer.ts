import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Cause } from '../changes/change.ts';
import { Serial } from '../changes/serial.ts';
import { CrewfoldError } from '../errors.ts';
import type { StateStore } from '../state/state-store.ts';
import type { Branch } from './branch.ts';
import { type BuildParts, CommitBuilder } from './build-commits.ts';
import { allFinished } from './git/durable.ts';
import { lockedOut } from './git/locks.ts';
import type { ObjectId } from './git/object.ts';
import { ObjectWriter } from './git/object-writer.ts';
import { Landings } from './landings.ts';
import { type Group, isHandEdit } from './pending.ts';
import { recordAsHandEdits, takeInFromDisk, unexplainedPaths } from './reconcile.ts';

interface Parts extends BuildParts {
  readonly state: StateStore;
  readonly branch: Branch;
  /** Something failed after the commit itself had landed. */
  readonly failed: (error: unknown) => void;
}

const GIT_WAIT_MS = 2000;
const GROUPS_PER_LANDING = 50;
const MAX_RACES_LOST = 5;

/** Moves the branch, one job at a time. */
export class Committer {
  private readonly lane = new Serial();
  private readonly landings: Landings;
  /** The tip that the folder was last known to agree with. Missing until the folder has been scanned. */
  private agreed: { tip: ObjectId | undefined } | 'unknown' | undefined;
  /** For someone else's lock, or for the end of a pause. */
  private indexWaits = false;

  constructor(private readonly parts: Parts) {
    this.landings = new Landings(parts.repository, parts.pending, parts.state);
  }

  async recover(): Promise<void> {
    const { repository, branch } = this.parts;
    const tip = branch.tip();
    if (branch.name) repository.locks.recover(repository.refs.pathOf(branch.name));
    await this.landings.recover(tip);
  }

  /** From now on, a difference between the queue's files and the branch is an edit. */
  folderScanned(): void {
    this.agreed = 'unknown';
  }

  /** Whether a commit would do anything, even with no new change. */
  get hasWork(): boolean {
    const { pending, branch } = this.parts;
    return this.landings.indexIsBehind || pending.sealed().length > 0 || !this.agreesWith(branch.tip());
  }

  /** Commits the open groups that `which` picks, after every sealed one. Resolves before the index follows. */
  commit(which: (cause: Cause) => boolean): Promise<ObjectId[]> {
    const made = this.lane.run(() => this.commitNow(which));
    this.lane.run(() => this.followUp()).catch(this.parts.failed);
    return made;
  }

  /** Adds a merge commit that keeps this branch's files. `false` if the user's git was in the way. */
  async merge(cause: Cause, other: ObjectId): Promise<boolean> {
    const made = this.lane.run(async () =>
      this.land(await this.catchUpWithGit(), [], (builder) => builder.merge(cause, other)),
    );
    this.lane.run(() => this.followUp()).catch(this.parts.failed);
    return (await made) !== undefined;
  }

  /** Lets the index follow the moment that it can, before the user's next git command reads it. */
  retryIndex(): void {
    const { branch, failed } = this.parts;
    if (!this.indexWaits || branch.foreignLock() || branch.pauseReason()) return;
    this.indexWaits = false;
    this.lane.run(() => this.followUp()).catch(failed);
  }

  idle(): Promise<void> {
    return this.lane.run(() => {});
  }

  private async commitNow(which: (cause: Cause) => boolean): Promise<ObjectId[]> {
    const { pending, branch, queue } = this.parts;
    const seal = async (picked: (cause: Cause) => boolean) => {
      const groups = () => pending.open().filter((group) => picked(group.cause));
      if (groups().length > 0) await queue.between(() => groups().map((group) => pending.seal(group)));
    };
    // Hand edits stay open until git is done, so that what a checkout does and takes back cancels out.
    await seal((cause) => which(cause) && !isHandEdit(cause));
    const made: ObjectId[] = [];
    for (let lost = 0; lost < MAX_RACES_LOST; lost++) {
      if (branch.pauseReason()) return made;
      let tip = await this.catchUpWithGit();
      if (branch.pauseReason()) return made;
      await seal(which);
      let groups = pending.sealed();
      while (groups.length > 0) {
        const commits = await this.land(tip, groups.slice(0, GROUPS_PER_LANDING));
        if (!commits) break;
        made.push(...commits);
        tip = commits.at(-1) ?? tip;
        groups = groups.slice(GROUPS_PER_LANDING);
      }
      if (groups.length === 0) return made;
    }
    throw new CrewfoldError(
      'unavailable',
      'branch-busy',
      'Another program keeps moving the git branch. Nothing is lost, and Crewfold will try again.',
    );
  }

  /** Takes in what the user's git has done since the last commit, and returns the tip to build on. */
  private async catchUpWithGit(): Promise<ObjectId | undefined> {
    const { pending, branch, queue } = this.parts;
    const tentative = () =>
      pending.open().flatMap((group) => (group.tentative ? [...group.files.keys()] : []));
    let tip = branch.tip();
    if (this.agreesWith(tip) && branch.foreignLock() !== 'fresh' && tentative().length === 0) return tip;

    // `git branch -m` deletes the branch an instant before it makes the new one.
    if (!tip && typeof this.agreed === 'object' && this.agreed.tip) await sleep(100);
    for (const end = performance.now() + GIT_WAIT_MS; branch.gitIsWorking() && performance.now() < end; ) {
      await sleep(10);
    }
    tip = branch.tip();
    if (branch.pauseReason()) return tip;
    if (branch.foreignLock() === 'fresh') throw lockedOut(this.parts.repository.indexPath);
    const reconciles = !this.agreesWith(tip);
    const unexplained = reconciles ? await unexplainedPaths(this.parts, tip) : [];
    await takeInFromDisk(queue, [...tentative(), ...unexplained]);
    await recordAsHandEdits(this.parts, unexplained);
    if (reconciles) this.agreed = { tip };
    return tip;
  }

  private agreesWith(tip: ObjectId | undefined): boolean {
    return this.agreed === undefined || (this.agreed !== 'unknown' && this.agreed.tip === tip);
  }

  /** `undefined` if the user's git moved the branch or HEAD first. */
  private async land(
    parent: ObjectId | undefined,
    groups: Group[],
    addLast?: (builder: CommitBuilder) => Promise<void>,
  ): Promise<ObjectId[] | undefined> {
    const { repository, branch } = this.parts;
    const writer = new ObjectWriter(repository.objects, repository.scratch);
    const builder = new CommitBuilder(this.parts, writer, parent);
    let unlanded: ObjectId | undefined;
    try {
      for (const group of groups) await builder.add(group);
      await addLast?.(builder);
      const last = builder.commits.at(-1);
      if (last) {
        unlanded = last.id;
        await allFinished([writer.finish(), this.landings.announce(parent, last.id, groups)]);
        await this.lockIndex();
        if (branch.pauseReason() || !branch.name) return undefined;
        if (!(await repository.refs.advance(branch.name, parent, last.id, `commit: ${last.subject}`)))
          return undefined;
        unlanded = undefined;
        if (this.agreed) this.agreed = { tip: last.id };
      }
      this.landings.landed(parent, last?.id, groups);
      return builder.commits.map(({ id }) => id);
    } finally {
      // Flushing can fail after the branch has moved.
      if (unlanded && unlanded === branch.tip()) this.landings.landed(parent, unlanded, groups);
      else if (unlanded) this.landings.abandon(unlanded);
      await writer.discard();
    }
  }

  /**
   * A `git commit` between the move of the branch and that of the index would revert our commit, so the index
   * is locked across both. Only a stale lock is worked around: it keeps git from committing just as well.
   */
  private async lockIndex(): Promise<boolean> {
    const { repository, branch } = this.parts;
    const { locks, indexPath } = repository;
    if (locks.holds(indexPath) || (await locks.take(indexPath, 0))) return true;
    if (branch.foreignLock() === 'stale') return false;
    if (await locks.take(indexPath, GIT_WAIT_MS)) return true;
    throw lockedOut(indexPath);
  }

  private async followUp(): Promise<void> {
    const { repository, branch } = this.parts;
    try {
      if (!this.landings.indexIsBehind) return;
      // Whoever waits for the commit goes first.
      await setImmediate();
      this.indexWaits = true;
      if (branch.pauseReason()) return;
      if (!(await this.lockIndex())) throw lockedOut(repository.indexPath);
      this.indexWaits = false;
      await this.landings.updateIndex(branch.tip());
    } finally {
      repository.locks.release(repository.indexPath);
      await this.landings.save();
    }
  }
}
