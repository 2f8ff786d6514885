import { type Author, type Cause, type ChangeQueue, type Draft, USER } from '../changes/change.ts';
import { CrewfoldError } from '../errors.ts';
import type { Content } from '../files/content.ts';
import { nameOf, parentOf } from '../files/paths.ts';
import { isNotice, madeFileOf } from '../withholding/notice.ts';
import type { Repository } from './git/repository.ts';
import type { Log } from './log.ts';
import { type CommitRecord, findRenames } from './log-records.ts';
import type { LogView } from './log-view.ts';
import { oneLine } from './message.ts';
import { type FileDiff, patchesOf, type Sides } from './patches.ts';
import type { Pending } from './pending.ts';
import { type HistoryReader, tidyPath } from './reader.ts';
import { overlapError, Reversal } from './reversal.ts';
import { findMoment, findRevision, type Revision } from './revisions.ts';

export interface Undone {
  readonly turn: string | null;
  /** Who made what is being undone. */
  readonly author: string;
  /** The files that the undo changes. */
  readonly paths: string[];
}

export interface UndoOptions {
  /** Who undoes it. By default the user. With a turn, the caller commits that turn. */
  readonly author?: Author;
  readonly dryRun?: boolean;
  /** Adds to the undo's own change. Not called in a dry run. Runs inside the queue. */
  readonly alsoWrite?: (draft: Draft, undone: Undone) => Promise<void>;
}

export interface UndoResult {
  /** The turn or commit, in full. */
  readonly undone: string;
  /** `null` in a dry run, if nothing changed, or if the commit failed and waits for a retry. */
  readonly commit: string | null;
  readonly files: FileDiff[];
  /** Files that it made and that have since been deleted, or moved and changed. They were left alone. */
  readonly missing: string[];
}

export interface RestoreResult {
  /** The commit that the content came from. */
  readonly from: string;
  /** `null` if nothing changed, or if the commit failed and waits for a retry. */
  readonly commit: string | null;
  readonly files: FileDiff[];
}

interface Parts {
  readonly repository: Repository;
  readonly view: LogView;
  readonly reader: HistoryReader;
  readonly queue: ChangeQueue;
  readonly pending: Pending;
  readonly isRecord: (path: string) => boolean;
  readonly isOnePiece: (path: string) => boolean;
  /** Commits the change that was just made. Never rejects. */
  readonly commit: () => Promise<void>;
}

/** Brings the past back as new changes. History itself is never rewritten. */
export class Rewinder {
  constructor(private readonly parts: Parts) {}

  async undo(ref: string, { dryRun, alsoWrite, author = USER }: UndoOptions): Promise<UndoResult> {
    const { repository, view, queue, pending } = this.parts;
    if (pending.open().some((group) => group.cause.author.turn === ref)) {
      throw new CrewfoldError(
        'conflict',
        'turn-running',
        `Turn ${ref} is still running. Undo it when it has ended.`,
      );
    }
    const log = await view.current();
    const tip = log.tip?.id;
    const revision = await findRevision(repository, log, ref);
    const records = this.stillInEffect(log, revision);
    const { id, last } = revision;
    const name = id === last.id ? id.slice(0, 10) : id;
    if (dryRun) {
      const { files, missing } = await this.reverse(
        log,
        name,
        records,
        async (path) => (await queue.contents([path]))[0],
      );
      return { undone: id, commit: null, files: await patchesOf(files), missing };
    }
    const summary = id === last.id ? `Undo "${last.summary}"` : `Undo turn ${id} of ${last.author}`;
    const cause: Cause = { author, summary, undoes: id };
    const { files, missing } = await queue.change(cause, async (draft) => {
      const reversed = await this.reverse(log, name, records, (path) => draft.read(path));
      apply(draft, reversed.files);
      await alsoWrite?.(draft, {
        turn: last.turn,
        author: last.author,
        paths: reversed.files.map(({ path }) => path),
      });
      return reversed;
    });
    return { undone: id, commit: await this.commitOf(cause, tip), files: await patchesOf(files), missing };
  }

  async restore(givenPath: string, at: string): Promise<RestoreResult> {
    const { repository, view, reader, queue } = this.parts;
    const path = tidyPath(givenPath);
    const log = await view.current();
    const tip = log.tip?.id;
    const moment = await findMoment(repository, log, at);
    const file = moment && reader.fileIn(log, moment, path);
    const inFolder =
      moment && !file ? [...reader.filesUnder(repository.objects.treeOf(moment.id), path)] : [];
    if (!moment || (!file && !inFolder.some(({ after }) => repository.versionOf(after)))) {
      throw new CrewfoldError(
        'not-found',
        'not-in-history',
        `History has no ${path || 'files'} at ${at}. \`${`crewfold history ${path}`.trim()}\` shows when it changed.`,
      );
    }
    if (file) this.refuseLeftOut(path);
    const cause: Cause = {
      author: USER,
      summary: `Restore ${path || 'all files'} to ${moment.id.slice(0, 10)}`,
    };
    const files = await queue.change(cause, async (draft) => {
      const restored: Sides[] = file ? [{ path, before: await draft.read(path), after: file }] : [];
      for (const { path: inside, after } of inFolder) {
        if (!repository.versionOf(after) || queue.leavesOut(inside) || isNotice(inside)) continue;
        // Records go back only when they are asked for.
        if (path === '' && this.parts.isRecord(inside)) continue;
        const before = await draft.read(inside);
        if (repository.same(before, repository.versionOf(after))) continue;
        restored.push({ path: inside, before, after: repository.contentOf(after) });
      }
      apply(draft, restored);
      return restored;
    });
    return { from: moment.id, commit: await this.commitOf(cause, tip), files: await patchesOf(files) };
  }

  /** Looks in the log, since a commit that was already under way may have taken the change along. */
  private async commitOf({ summary = '', undoes }: Cause, since: string | undefined): Promise<string | null> {
    await this.parts.commit();
    const log = await this.parts.view.current();
    const isOurs = (record: CommitRecord) => record.undoes === undoes && record.summary === oneLine(summary);
    return log.records.slice(log.positionOf(since) + 1).findLast(isOurs)?.id ?? null;
  }

  /** A turn's commits, less those that were undone one by one. */
  private stillInEffect(log: Log, { id, records }: Revision): CommitRecord[] {
    const left = records.filter((record) => !log.undoOf(record));
    const undo = records.map((record) => log.undoOf(record)).find((found) => found !== undefined);
    if (!undo || left.some((record) => !record.paths.every(this.parts.isRecord))) return left;
    const by = undo.id.slice(0, 10);
    throw new CrewfoldError(
      'conflict',
      'already-undone',
      `${id} was already undone, by commit ${by}. To bring it back, run \`crewfold undo ${by}\`.`,
      { undone: id, by: undo.id },
    );
  }

  private async reverse(
    log: Log,
    name: string,
    records: readonly CommitRecord[],
    read: (path: string) => Promise<Content | undefined>,
  ) {
    const { repository, reader, isRecord } = this.parts;
    this.refuseUncommitted(name, records);
    const reversal = new Reversal(async (path) => {
      const content = await read(path);
      if (!content) this.refuseLeftOut(path);
      return content;
    }, this.parts.isOnePiece);
    const commits = records.map((record) => ({
      today: this.namesToday(log, record),
      changes: reader.changesOf(record).filter(({ path }) => !isRecord(path) && !isNotice(path)),
    }));
    const existedBefore = new Map<string, boolean>();
    for (const { today, changes } of commits) {
      const arrivals = new Set(findRenames(changes).map(([, to]) => to));
      for (const { path, before } of changes) {
        if (!existedBefore.has(today(path))) existedBefore.set(today(path), !!before || arrivals.has(path));
      }
    }
    for (const { today, changes } of commits.reverse()) {
      const renames = findRenames(changes);
      for (const [from, to] of renames) await reversal.reverseRename(from, to, today(to));
      const renamed = new Set(renames.flat());
      for (const change of changes) {
        const [before, after] = [repository.contentOf(change.before), repository.contentOf(change.after)];
        // Links and submodules are not ours to write.
        if (renamed.has(change.path) || (change.before && !before) || (change.after && !after)) continue;
        const now = after ? today(change.path) : change.path;
        // Renames are guessed from content. With another name in another folder, it is too weak a guess to delete on.
        const isDoubtful =
          !before && nameOf(now) !== nameOf(change.path) && parentOf(now) !== parentOf(change.path);
        const path = isDoubtful ? change.path : now;
        if (!isRecord(path)) await reversal.reverseEdit({ path, before, after }, !existedBefore.get(path));
      }
    }
    if (reversal.overlaps.length > 0) throw overlapError(name, reversal.overlaps);
    return { files: reversal.result, missing: [...reversal.missing] };
  }

  /** Follows the renames after a commit, those that are not committed yet included. */
  private namesToday(log: Log, record: CommitRecord): (path: string) => string {
    const uncommitted = this.parts.pending
      .all()
      .map(
        ({ files }) =>
          new Map([...files].flatMap(([to, { from }]) => (from === undefined ? [] : [[from, to]]))),
      );
    return (path) =>
      uncommitted.reduce((name, renames) => renames.get(name) ?? name, log.nameToday(path, record.id));
  }

  /** A file that was withheld as it was made is in no commit of its maker's, and would outlast the undo. */
  private refuseUncommitted(name: string, records: readonly CommitRecord[]): void {
    const { repository, reader, queue } = this.parts;
    const paths = records
      .flatMap((record) => (record.paths.some(isNotice) ? reader.changesOf(record) : []))
      .flatMap(({ path, after }) => (isNotice(path) && madeFileOf(path, repository.contentOf(after))) || [])
      .filter((path) => queue.files.has(path) || queue.leavesOut(path));
    if (paths.length === 0) return;
    const message = `Nothing was undone: ${name} also made files that were held back from its commit. Delete these or move them out of the folder, and try again: ${paths.join(', ')}`;
    throw new CrewfoldError('conflict', 'file-withheld', message, { paths });
  }

  private refuseLeftOut(path: string): void {
    if (!this.parts.queue.leavesOut(path)) return;
    throw new CrewfoldError(
      'conflict',
      'left-out',
      `${path} is now ignored, a link, unreadable or too large, so history could not bring back what is there. Nothing was changed. Move it away or stop ignoring it, and try again.`,
    );
  }
}

function apply(draft: Draft, files: readonly (Sides & { from?: string })[]): void {
  for (const { path, after } of files) if (!after) draft.remove(path);
  for (const { path, after, from } of files) {
    if (after) draft.write(path, after.bytes, { executable: after.executable, from });
  }
}
