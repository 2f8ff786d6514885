import type { Diagnostic } from '../diagnostic.ts';
import { CrewfoldError, codeOf, messageOf } from '../errors.ts';
import type { Blobs } from '../files/blobs.ts';
import { type Content, sameVersion, type Version } from '../files/content.ts';
import type { FileStore, Leftover } from '../files/file-store.ts';
import { Survey } from '../files/survey.ts';
import { StateBatch, type StateStore } from '../state/state-store.ts';
import { Arrivals } from './arrivals.ts';
import {
  type Cause,
  type ChangeQueue,
  type Draft,
  type FileChange,
  type Follower,
  type Screen,
  type Screened,
  USER,
} from './change.ts';
import { FolderDraft } from './draft.ts';
import { HALF_SAVE_MS, Intake } from './intake.ts';
import { mergeLateWrite } from './late-write.ts';
import { Ledger } from './ledger.ts';
import { RecentWrites } from './recent-writes.ts';
import { changeFrom } from './saves.ts';
import { Serial } from './serial.ts';
import { Watching } from './watching.ts';
import { discard, WriteBack } from './write-back.ts';

export interface FolderOptions {
  store: FileStore;
  state: StateStore;
  /** Takes in what was saved, and writes nothing in the folder. */
  readOnly?: boolean;
  /** While true, a save is taken as it is. Git puts older versions back on purpose. */
  savesAreExact?: () => boolean;
  now?: () => number;
}

const POLL_MS = 4;
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** The one queue through which every change reaches the disk and the followers. */
export class Folder implements ChangeQueue {
  /** Set it before the first scan. */
  screen: Screen = async ({ files }) => ({ files: [...files] });
  private readonly survey: Survey;
  private readonly intake: Intake;
  private readonly recent: RecentWrites;
  private readonly writeBack: WriteBack;
  private readonly arrivals: Arrivals;
  private readonly watching: Watching;
  private readonly queue = new Serial();
  /** The files of the draft in hand must keep the version that it read. */
  private held: ReadonlySet<string> = new Set();
  private trouble: Diagnostic | undefined;

  private constructor(
    private readonly options: FolderOptions,
    private readonly ledger: Ledger,
  ) {
    this.survey = new Survey(options.store, ledger.files);
    this.intake = new Intake(options.store, this.survey, ledger);
    this.recent = new RecentWrites(options.now ?? Date.now);
    this.writeBack = new WriteBack(options.store, ledger, this.recent, {
      lacksRoom: () => this.watching.rescanSoon(),
      raced: (path) => this.intake.suspect([path]),
      lateWrite: (path, before, after) => this.takeInLate({ path, before, after }),
    });
    this.arrivals = new Arrivals(options.store, options.state, ledger, (error) => this.report(error));
    this.watching = new Watching(options.store, this.survey.rules, this.intake, {
      pass: () => this.between(() => this.pass()),
      rescan: () => this.rescan(),
      failed: (error) => this.report(error),
    });
  }

  /** Add followers, and then call `rescan` or `watch`. */
  static async open(options: FolderOptions): Promise<Folder> {
    const folder = new Folder(options, await Ledger.open(options.state));
    await folder.arrivals.recover();
    return folder;
  }

  get files(): ReadonlyMap<string, Version> {
    return this.ledger.files;
  }

  /** The files that are stored in device state, and have yet to be written in the folder. */
  get unwritten(): string[] {
    return [...this.ledger.debts.keys()];
  }

  get blobs(): Blobs | undefined {
    return this.options.store.blobs;
  }

  contents(paths: string[]): Promise<(Content | undefined)[]> {
    return this.ledger.contents(paths);
  }

  /** The files below a folder, at any depth. */
  pathsWithin(folder: string): string[] {
    return this.ledger.pathsWithin(folder);
  }

  /** Why the file at `path`, if there is one, is neither read nor written. */
  refusal(path: string): string | undefined {
    return this.survey.refusal(path);
  }

  leavesOut(path: string): boolean {
    return this.survey.leavesOut(path) || (this.intake.unread.has(path) && !this.files.has(path));
  }

  diagnostics(): Diagnostic[] {
    return [
      ...(this.trouble ? [this.trouble] : []),
      ...this.survey.diagnostics(),
      ...this.writeBack.diagnostics(),
    ];
  }

  addFollower(follower: Follower): void {
    this.ledger.followers.push(follower);
  }

  /** Takes in everything that differs from what was last seen, and writes what a crash left unwritten. */
  async rescan(onProgress?: (done: number, total: number) => void): Promise<void> {
    const suspects = [...(await this.intake.scan('')), ...this.ledger.debts.keys()];
    this.intake.suspect(suspects);
    await this.drain(suspects, onProgress);
    if (this.options.readOnly) return;
    for (const leftover of this.options.store.leftovers?.(this.files.keys()) ?? []) {
      await this.takeInLate(leftover).then(leftover.forget, () => {});
    }
    await this.between(() => this.blobs?.sweep(() => this.ledger.hashesInUse()));
  }

  /** Scans the folder, and from then on takes in saves as they happen. */
  async watch(onProgress?: (done: number, total: number) => void): Promise<void> {
    await this.watching.start(() => this.rescan(onProgress));
  }

  async settle(): Promise<void> {
    await this.watching.caughtUp();
    await (this.watching.isOn ? this.drain() : this.rescan()).catch((error) => this.report(error));
  }

  /** Waits for the large files that are being read, which `settle` does not, and takes them in. */
  async settleLargeFiles(): Promise<void> {
    if (this.intake.unread.size === 0) return;
    await this.options.store.idle?.();
    this.intake.suspect(this.intake.unread);
    await this.drain().catch((error) => this.report(error));
  }

  /** The file as it is on disk at this moment. */
  read(path: string): Promise<Content | undefined> {
    return this.change({ author: USER }, (draft) => draft.read(path));
  }

  between<T>(work: () => T | Promise<T>): Promise<T> {
    return this.queue.run(work);
  }

  change<T>(cause: Cause, work: (draft: Draft) => T | Promise<T>): Promise<T> {
    return this.between(async () => {
      const held = new Set<string>();
      const current = (path: string) => this.current(path).finally(() => held.add(path));
      const draft = new FolderDraft({ current, refusal: (path) => this.refusal(path) }, this.ledger);
      this.held = held;
      try {
        const result = await work(draft);
        const files = await draft.files();
        this.held = new Set();
        await this.apply(cause, await this.screen({ ...cause, files }, draft.batch), draft.batch);
        return result;
      } finally {
        this.held = new Set();
        this.watching.wake();
      }
    });
  }

  /** Stops watching, and finishes what is under way. The state store stays open. */
  async close(): Promise<void> {
    await this.watching.stop();
    await this.between(() => {});
    await this.arrivals.flush();
    await this.between(() => this.options.store.close());
    await this.between(() => {});
  }

  private async apply(cause: Cause, { files, follow }: Screened, batch: StateBatch): Promise<void> {
    if (files.length > 0 && this.options.readOnly) {
      throw new CrewfoldError('failed', 'read-only', 'The folder was opened for reading only.');
    }
    const { debts } = this.ledger;
    const disk = new Map(files.map((file) => [file.path, this.onDiskBefore(file)]));
    const arriving = this.arrivals.announce({ ...cause, files }, batch);
    for (const [path, content] of arriving?.files ?? []) disk.set(path, content);
    const due = files.filter(({ path, after }) => !sameVersion(disk.get(path), after));
    const staged = await this.writeBack.stage(due.map(({ path, after }) => [path, after]));
    try {
      await this.ledger.record({ ...cause, files }, disk, batch, follow);
    } catch (error) {
      discard(staged);
      throw error;
    }
    // The change is stored, so from here on a failure only delays it.
    try {
      if (arriving) await this.arrivals.create(arriving).catch((error) => this.report(error));
      await this.writeBack.apply(staged, cause);
      if (arriving) await this.writeBack.pay([...arriving.files.keys()]);
      if (files.some(({ path }) => path.endsWith('.gitignore'))) this.intake.hint('');
      if (files.some(({ path }) => this.intake.isPending(path) && debts.has(path))) await this.pass();
    } catch (error) {
      this.report(error);
    }
  }

  private onDiskBefore({ path, before }: FileChange): Content | undefined {
    const debt = this.ledger.debts.get(path);
    return debt ? debt.base : before;
  }

  private async current(path: string): Promise<Content | undefined> {
    const seen = await this.survey.look(path);
    const isPlain =
      !this.ledger.debts.has(path) && (!seen || this.ledger.spellings.twinsOf(path).length === 0);
    if (seen !== 'left-out' && seen !== 'not-yet' && isPlain && sameVersion(seen, this.files.get(path)))
      return seen;
    if (seen === 'left-out' && !this.files.has(path)) return undefined;
    // Passes, rather than this path alone: if it was renamed, the other end is among the hints.
    await this.watching.caughtUp();
    this.intake.suspect([path]);
    while (!(await this.pass()).has(path) && this.intake.isPending(path)) await pause(POLL_MS);
    const [content] = await this.ledger.contents([path]);
    return content;
  }

  /** Takes in the next saves as one change by the user, and returns their paths. */
  private async pass(): Promise<Set<string>> {
    const { saves, renames } = await this.intake.next(this.held);
    const paths = saves.map(({ path }) => path);
    const exact = saves.length === 0 || this.options.savesAreExact?.();
    const { files, disk } = changeFrom(saves, renames, this.ledger, exact ? undefined : this.recent);
    const saved = [...disk].filter(([path, seen]) => !sameVersion(seen, this.ledger.onDisk(path)));
    try {
      const batch = new StateBatch();
      const screened = await this.screen({ author: USER, files }, batch, new Set(paths));
      for (const file of screened.files)
        if (!disk.has(file.path)) disk.set(file.path, this.onDiskBefore(file));
      await this.ledger.record({ author: USER, files: screened.files }, disk, batch, screened.follow);
    } catch (error) {
      this.intake.suspect(paths);
      throw error;
    }
    for (const [path] of saved) this.recent.forget(path);
    this.trouble = undefined;
    if (!this.options.readOnly) await this.writeBack.pay([...disk.keys()]);
    return new Set(paths);
  }

  /** Ends however busy the folder is: it waits only for what was pending when it began. */
  private async drain(wanted?: string[], onProgress?: (done: number, total: number) => void): Promise<void> {
    if (this.intake.backlog === 0 && !this.intake.isWaiting) return this.between(() => {});
    const taken = await this.between(() => this.pass());
    const left = new Set((wanted ?? this.intake.pending()).filter((path) => !taken.has(path)));
    const total = left.size;
    while (left.size > 0 && (this.intake.backlog > 0 || this.intake.isWaiting)) {
      if (this.intake.backlog === 0) await pause(this.watching.isOn ? 1 : HALF_SAVE_MS / 4);
      const done = await this.between(() => this.pass());
      for (const path of left) if (done.has(path) || !this.intake.isPending(path)) left.delete(path);
      onProgress?.(total - left.size, total);
    }
  }

  private async takeInLate(write: Omit<Leftover, 'forget'>): Promise<void> {
    try {
      await this.change({ author: USER }, (draft) => mergeLateWrite(draft, write));
    } catch (error) {
      this.report(error);
      throw error;
    }
  }

  private report(error: unknown): void {
    const code = codeOf(error) ?? 'disk-error';
    this.trouble = { path: '.', line: 1, severity: 'error', code, message: messageOf(error) };
  }
}
