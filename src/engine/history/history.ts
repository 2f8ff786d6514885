import { EventEmitter, once } from 'node:events';
import type { Cause, Change, ChangeQueue, Follower } from '../changes/change.ts';
import { Serial } from '../changes/serial.ts';
import { CrewfoldError, messageOf } from '../errors.ts';
import type { Content } from '../files/content.ts';
import { diskError } from '../files/disk-errors.ts';
import type { Cache } from '../state/cache.ts';
import type { StateBatch, StateStore } from '../state/state-store.ts';
import { Branch } from './branch.ts';
import { CommitTimer } from './commit-timer.ts';
import { Committer } from './committer.ts';
import { Repository } from './git/repository.ts';
import { LogView } from './log-view.ts';
import { Exchange } from './mirror/exchange.ts';
import { Mirror } from './mirror/mirror.ts';
import type { FileDiff } from './patches.ts';
import { isHandEdit, Pending } from './pending.ts';
import { type DiffQuery, HistoryReader, type LogEntry, type LogQuery, type Shown } from './reader.ts';
import { type RestoreResult, Rewinder, type UndoOptions, type UndoResult } from './rewinder.ts';

export type { FileDiff } from './patches.ts';
export type { DiffQuery, LogEntry, LogQuery, Shown } from './reader.ts';
export type { UndoOverlap } from './reversal.ts';
export type { RestoreResult, Undone, UndoOptions, UndoResult } from './rewinder.ts';

export interface HistoryOptions {
  readonly root: string;
  readonly queue: ChangeQueue;
  readonly state: StateStore;
  readonly cache: Cache;
  /** This device's id, for changes that name no other. */
  readonly device: string;
  /** If false, nothing is written in the folder or in `.git`, and changes wait in state for a later run. */
  readonly commits: boolean;
  /** Without `commits`: the branch follows another device's, and no change is kept for a later commit. */
  readonly mirrors?: 'read' | 'write';
  /** Files that tell what happened, which no undo reverses. */
  readonly isRecord?: (path: string) => boolean;
  /** Markdown files whose fields are about their text, so that an undo never leaves one without the other. */
  readonly isOnePiece?: (path: string) => boolean;
  /** How long the folder must be still before edits outside a turn are committed. */
  readonly quietMs?: number;
  /** A commit that nobody was waiting for failed. It loses nothing, and is tried again. */
  readonly onError?: (error: unknown) => void;
}

const BRANCH_KEY = 'history/branch';
const QUIET_MS = 3000;

const outsideTurns = (cause: Cause): boolean => cause.author.turn === undefined;
const writesGit = ({ commits, mirrors }: HistoryOptions): boolean => commits || mirrors === 'write';
const everything = (): boolean => true;

/** The folder's past, in an ordinary git repository. Add it to the queue's followers before the first scan. */
export class History implements Follower {
  readonly exchange: Exchange;
  readonly mirror: Mirror;
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly branch: Branch;
  private readonly committer: Committer;
  private readonly view: LogView;
  private readonly reader: HistoryReader;
  private readonly rewinder: Rewinder;
  private readonly timer: CommitTimer;
  private readonly rewinds = new Serial();
  private readonly resumeListeners = new Set<() => void>();
  private branchSaved: Promise<void> = Promise.resolve();
  private failure: string | undefined;
  private lastError: string | undefined;
  private closing: Promise<void> | undefined;

  private constructor(
    private readonly options: HistoryOptions,
    private readonly repository: Repository,
    private readonly pending: Pending,
    branchName: string | undefined,
  ) {
    const {
      queue,
      state,
      cache,
      device,
      commits,
      isRecord = () => false,
      isOnePiece = () => false,
    } = options;
    const failed = (error: unknown) => this.failed(error);
    this.timer = new CommitTimer(options.quietMs ?? QUIET_MS, () => void this.commitUnasked());
    this.branch = new Branch(repository, branchName, commits, {
      named: (name) => {
        if (writesGit(options)) this.branchSaved = state.write(new Map([[BRANCH_KEY, name]])).catch(failed);
      },
      stirred: () => {
        this.committer.retryIndex();
        this.timer.ensure();
        this.events.emit('stirred');
      },
      resumed: () => {
        for (const listener of this.resumeListeners) listener();
      },
      failed,
    });
    this.committer = new Committer({
      repository,
      pending,
      queue,
      state,
      device,
      branch: this.branch,
      failed,
    });
    this.view = new LogView(repository, cache, () => this.branch.tip());
    this.reader = new HistoryReader(repository, this.view, queue, pending);
    this.exchange = new Exchange(repository, this.view);
    this.mirror = new Mirror(repository, this.branch, this.exchange, state);
    const { view, reader } = this;
    const commit = () => this.commitRewind();
    this.rewinder = new Rewinder({ repository, view, reader, queue, pending, isRecord, isOnePiece, commit });
  }

  static async open(options: HistoryOptions): Promise<History> {
    const repository = await Repository.open(options.root, options.device, writesGit(options));
    const branch = repository.isNew ? undefined : await options.state.get<string>(BRANCH_KEY);
    const history = new History(options, repository, await Pending.load(options.state), branch);
    if (writesGit(options)) {
      await history.committer.recover();
      if (options.mirrors) await history.pending.clear();
      await history.branchSaved;
      history.branch.watch();
    }
    return history;
  }

  follow(change: Change, batch: StateBatch): void {
    if (this.options.mirrors) return;
    const duringGit = isHandEdit(change) && (this.gitIsWorking() || this.pauseReason() !== undefined);
    this.pending.record(change, batch, duringGit);
    if (outsideTurns(change) || change.summary !== undefined) batch.onStored(() => this.timer.edited());
  }

  /**
   * Call after the first scan. Commits what earlier runs left, each under its author, and as the user's whatever
   * else differs from the branch. A failure goes to `onError`, and the commit is tried again.
   */
  async start(): Promise<void> {
    if (!this.options.commits) return;
    this.committer.folderScanned();
    this.timer.start();
    await this.commit(everything).catch((error) => this.report(error));
  }

  /**
   * Commits one turn's changes and what must precede them, or else everything outside running turns. Returns the
   * new commits, oldest first; none while paused. If it rejects, nothing is lost and it is tried again.
   */
  commitPending(turn?: string): Promise<string[]> {
    return this.commit(turn === undefined ? outsideTurns : (cause) => cause.author.turn === turn);
  }

  /** Why commits are waiting, and the way out, as full sentences. */
  pauseReason(): string | undefined {
    return this.branch.pauseReason();
  }

  /** Why the last commit failed, until one succeeds. */
  get problem(): string | undefined {
    return this.failure;
  }

  /** Whether a change on disk may be part of a checkout that has not moved HEAD yet. */
  gitIsWorking(): boolean {
    return this.branch.gitIsWorking();
  }

  /** Calls `listener` when a pause ends, or git's work does; the other may still hold. Returns a way to stop. */
  onResume(listener: () => void): () => void {
    this.resumeListeners.add(listener);
    return () => this.resumeListeners.delete(listener);
  }

  /** Whether git has this content, in any file and at any time. */
  holds(hash: string): boolean {
    return this.repository.objects.has(hash);
  }

  /** The hub's branch and its last commit. */
  head(): { branch: string | undefined; tip: string | undefined } {
    const tip = this.branch.tip();
    return { branch: this.branch.name, tip };
  }

  /** Resolves once the branch is no longer at `tip`, or `signal` is aborted. */
  async movedFrom(tip: string | undefined, signal: AbortSignal): Promise<void> {
    while (!signal.aborted && this.branch.tip() === tip) {
      await once(this.events, 'stirred', { signal }).catch(() => {});
    }
  }

  /** Joins commits that were made elsewhere to the branch. What they did must be in the files already. */
  async merge(other: string, cause: Cause): Promise<void> {
    await this.prepareRewind();
    if ((await this.exchange.firstOnBranch([other])) || (await this.committer.merge(cause, other))) return;
    throw new CrewfoldError(
      'unavailable',
      'branch-busy',
      'Git is in use on the host. Crewfold will try again.',
    );
  }

  /** Newest first. */
  log(query: LogQuery = {}): Promise<LogEntry[]> {
    return this.reader.log(query);
  }

  /** A file is listed more than once if someone else changed it between a turn's commits. */
  show(ref: string): Promise<Shown> {
    return this.reader.show(ref);
  }

  diff(query: DiffQuery = {}): Promise<FileDiff[]> {
    return this.reader.diff(query);
  }

  /** The file after a commit or a turn, or at a date. */
  fileAt(path: string, at: string): Promise<Content | undefined> {
    return this.reader.fileAt(path, at);
  }

  /** Each different content that a file has had, newest first, uncommitted ones too. Safe inside the queue. */
  earlierVersions(path: string): AsyncIterable<Uint8Array> {
    return this.reader.earlierVersions(path);
  }

  /** Reverses a turn or a commit on today's files, whole or not at all. */
  undo(ref: string, options: UndoOptions = {}): Promise<UndoResult> {
    return this.rewinds.run(async () => {
      if (this.options.commits || !options.dryRun) await this.prepareRewind();
      return this.rewinder.undo(ref, options);
    });
  }

  /** Puts a file or a folder back as it was. Files that a folder has gained since stay. */
  restore(path: string, at: string): Promise<RestoreResult> {
    return this.rewinds.run(async () => {
      await this.prepareRewind();
      return this.rewinder.restore(path, at);
    });
  }

  /** Commits what is pending, running turns too. Call it while the queue is still open. */
  close(): Promise<void> {
    this.closing ??= this.rewinds.run(async () => {
      this.timer.stop();
      await this.commit(everything).catch((error) => this.report(error));
      await this.committer.idle();
      this.branch.close();
      await this.branchSaved;
      await this.view.close();
      this.repository.objects.close();
    });
    return this.closing;
  }

  private async commit(which: (cause: Cause) => boolean): Promise<string[]> {
    if (!this.options.commits) return [];
    try {
      const made = await this.committer.commit(which);
      this.failure = undefined;
      if (made.length > 0) {
        this.timer.succeeded();
        this.lastError = undefined;
        this.events.emit('stirred');
      }
      if (this.hasOpenEdits) this.timer.ensure();
      return made;
    } catch (error) {
      const failure = diskError('commit in', '.git', error);
      this.failure = `Changes are kept, and wait to be committed. ${failure.message}`;
      this.timer.failed();
      throw failure;
    }
  }

  private get hasOpenEdits(): boolean {
    return this.pending.open().some((group) => outsideTurns(group.cause));
  }

  private async commitUnasked(): Promise<void> {
    try {
      if (this.pauseReason() || !(this.hasOpenEdits || this.committer.hasWork)) return;
      await this.commit(outsideTurns);
      this.repository.tidy();
    } catch (error) {
      this.report(error);
    }
  }

  /** What an undo or a restore replaces must be in history first. */
  private async prepareRewind(): Promise<void> {
    if (!this.options.commits) {
      throw new CrewfoldError(
        'unavailable',
        'history-read-only',
        'History is open for reading only. Run this on the host.',
      );
    }
    await this.commit(outsideTurns);
    const reason = this.pauseReason();
    if (reason) throw new CrewfoldError('unavailable', 'history-paused', `History is paused. ${reason}`);
  }

  /** The files have changed by now, so a commit that fails must not make the undo look as if it had. */
  private async commitRewind(): Promise<void> {
    await this.commit(outsideTurns).catch((error) => this.report(error));
  }

  private failed(error: unknown): void {
    this.timer.failed();
    this.report(error);
  }

  /** A retry that fails in the same way is no news. */
  private report(error: unknown): void {
    if (messageOf(error) === this.lastError) return;
    this.lastError = messageOf(error);
    this.options.onError?.(error);
  }
}
