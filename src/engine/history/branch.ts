import { existsSync, type FSWatcher, watch } from 'node:fs';
import { join } from 'node:path';
import { statOf } from './git/durable.ts';
import type { ObjectId } from './git/object.ts';
import type { Repository } from './git/repository.ts';

const OPERATIONS = [
  ['rebase-merge', 'rebase', '`git rebase --continue` or `git rebase --abort`'],
  ['rebase-apply', 'rebase', '`git rebase --continue` or `git rebase --abort`'],
  ['MERGE_HEAD', 'merge', '`git commit` or `git merge --abort`'],
  ['CHERRY_PICK_HEAD', 'cherry-pick', '`git cherry-pick --continue` or `git cherry-pick --abort`'],
  ['REVERT_HEAD', 'revert', '`git revert --continue` or `git revert --abort`'],
  ['sequencer', 'cherry-pick or revert', 'its `--continue` or `--abort`'],
  ['BISECT_LOG', 'bisect', '`git bisect reset`'],
] as const;

/** A checkout moves HEAD only after it has let go of the index. */
const AFTERMATH_MS = 100;
/** An older lock belongs to a git that crashed, or that waits for an editor. Neither is changing files. */
const STALE_LOCK_MS = 10_000;
const POLL_MS = { working: 25, paused: 500 };

export interface BranchEvents {
  /** The hub's branch is known for the first time, or has a new name. */
  named(branch: string): void;
  /** Something may have happened in `.git`. */
  stirred(): void;
  resumed(): void;
  failed(error: unknown): void;
}

/** The one branch that the hub commits to, and what the user's git is doing around it. */
export class Branch {
  private readonly operations: [path: string, reason: string][];
  private watcher: FSWatcher | undefined;
  private timer: NodeJS.Timeout | undefined;
  private lockSeenAt = -Infinity;
  private wasPaused = false;
  private wasWorking = false;
  private closed = false;

  constructor(
    private readonly repository: Repository,
    public name: string | undefined,
    private readonly commits: boolean,
    private readonly events: BranchEvents,
  ) {
    this.operations = OPERATIONS.map(([file, what, wayOut]) => [
      join(repository.gitDir, file),
      `A git ${what} is under way. End it with ${wayOut}.`,
    ]);
  }

  /** Events only make us look sooner. Every answer comes from the disk. */
  watch(): void {
    try {
      this.watcher = watch(this.repository.gitDir, { persistent: false }, () => this.look()).on('error', () =>
        this.watcher?.close(),
      );
    } catch {
      // With no watches left in the system, the next commit still notices all that happened.
    }
  }

  tip(): ObjectId | undefined {
    const { refs } = this.repository;
    const head = refs.head();
    if (head && 'branch' in head) this.follow(head.branch);
    if (this.name) return head && refs.tipOf(this.name);
    return head && 'commit' in head ? head.commit : undefined;
  }

  pauseReason(): string | undefined {
    const reason = this.findReason();
    if (reason) {
      this.wasPaused = true;
      this.lookAgain();
    }
    return reason;
  }

  gitIsWorking(): boolean {
    if (this.foreignLock() === 'fresh') this.lockSeenAt = performance.now();
    // A lock that came and went between two looks has left a new index behind.
    const working =
      performance.now() - this.lockSeenAt < AFTERMATH_MS ||
      Math.abs(Date.now() - (this.repository.foreignIndexTime() ?? 0)) < AFTERMATH_MS;
    if (working && !this.wasWorking) {
      this.wasWorking = true;
      this.cancelLook();
    }
    if (working) this.lookAgain();
    return working;
  }

  foreignLock(): 'fresh' | 'stale' | undefined {
    const { indexPath, locks } = this.repository;
    const lock = locks.holds(indexPath) ? undefined : statOf(`${indexPath}.lock`);
    return lock && (Math.abs(Date.now() - lock.mtimeMs) < STALE_LOCK_MS ? 'fresh' : 'stale');
  }

  close(): void {
    this.closed = true;
    this.watcher?.close();
    this.cancelLook();
  }

  private findReason(): string | undefined {
    const head = this.repository.refs.head();
    if (!head) {
      if (!this.commits) return undefined;
      return "The folder's git repository is gone, or has no HEAD. Put it back, or move .git away and restart Crewfold.";
    }
    const operation = this.operations.find(([path]) => existsSync(path));
    if (operation) return operation[1];
    if ('commit' in head)
      return `Git's HEAD is detached. Go back with \`git switch ${this.name ?? '<branch>'}\`.`;
    this.follow(head.branch);
    if (head.branch === this.name) return undefined;
    return `Git is on branch ${head.branch}, and Crewfold commits to ${this.name}. Go back with \`git switch ${this.name}\`.`;
  }

  /** A branch that is gone was renamed, or deleted in favour of the one that is checked out. */
  private follow(checkedOut: string): void {
    const { refs } = this.repository;
    if (checkedOut === this.name || (this.name && refs.has(this.name))) return;
    const name = (this.name && refs.renamedFrom(this.name)) || checkedOut;
    if (name === this.name) return;
    this.name = name;
    this.events.named(name);
  }

  private look(): void {
    try {
      const [paused, working] = [this.pauseReason() !== undefined, this.gitIsWorking()];
      const resumed = (this.wasPaused && !paused) || (this.wasWorking && !working);
      [this.wasPaused, this.wasWorking] = [paused, working];
      this.events.stirred();
      if (resumed) this.events.resumed();
    } catch (error) {
      this.events.failed(error);
    }
  }

  private lookAgain(): void {
    if (this.timer || this.closed) return;
    this.timer = setTimeout(
      () => {
        this.timer = undefined;
        this.look();
      },
      this.wasWorking ? POLL_MS.working : POLL_MS.paused,
    ).unref();
  }

  private cancelLook(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
