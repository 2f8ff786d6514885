import type { ChangeQueue } from '../changes/change.ts';
import { CrewfoldError } from '../errors.ts';
import { type Content, hashOf } from '../files/content.ts';
import { isWithin } from '../files/paths.ts';
import { EMPTY_TREE, type ObjectId } from './git/object.ts';
import type { Repository } from './git/repository.ts';
import { Mode } from './git/tree.ts';
import { type Difference, differences, entryAt } from './git/tree-paths.ts';
import type { Log } from './log.ts';
import type { CommitRecord } from './log-records.ts';
import type { LogView } from './log-view.ts';
import type { Attribution } from './message.ts';
import { type FileDiff, patchesOf, type Sides } from './patches.ts';
import type { Pending } from './pending.ts';
import { findMoment, findRevision } from './revisions.ts';

export interface LogEntry extends Attribution {
  readonly commit: string;
  readonly paths: string[];
  /** ISO 8601, in UTC. */
  readonly date: string;
}

export interface LogQuery {
  /** A file, which is followed through renames, or a folder. */
  readonly path?: string;
  readonly turn?: string;
  readonly limit?: number;
}

export interface DiffQuery {
  /** A commit, a turn or a date. By default the last commit. */
  readonly from?: string;
  /** By default today's files. */
  readonly to?: string;
  readonly path?: string;
}

export interface Shown {
  readonly commits: LogEntry[];
  readonly files: FileDiff[];
}

/** Answers questions about the past. It writes nothing, and never waits for the queue. */
export class HistoryReader {
  constructor(
    private readonly repository: Repository,
    private readonly view: LogView,
    private readonly queue: ChangeQueue,
    private readonly pending: Pending,
  ) {}

  async log({ path = '', turn, limit = Infinity }: LogQuery): Promise<LogEntry[]> {
    const within = tidyPath(path);
    const log = await this.view.current();
    let records: CommitRecord[];
    if (within) records = log.under(within).filter((record) => turn === undefined || record.turn === turn);
    else if (turn !== undefined) records = log.ofTurn(turn).reverse();
    else records = log.records.slice(Math.max(log.records.length - limit, 0)).reverse();
    return records.slice(0, Math.max(limit, 0)).map(entryOf);
  }

  /** A turn's commits on one file make one patch, unless someone else changed the file between them. */
  async show(ref: string): Promise<Shown> {
    const { records } = await findRevision(this.repository, await this.view.current(), ref);
    const spans: Difference[] = [];
    const latest = new Map<string, number>();
    for (const record of records) {
      for (const change of this.changesOf(record)) {
        const at = latest.get(change.path) ?? -1;
        const span = spans[at];
        if (span && span.after?.id === change.before?.id) spans[at] = { ...span, after: change.after };
        else latest.set(change.path, spans.push(change) - 1);
      }
    }
    return { commits: records.map(entryOf).reverse(), files: await patchesOf(this.withContents(spans)) };
  }

  async diff({ from = 'HEAD', to, path = '' }: DiffQuery): Promise<FileDiff[]> {
    const within = tidyPath(path);
    const { objects } = this.repository;
    const log = await this.view.current();
    const treeAt = async (at: string) => objects.treeOf((await findMoment(this.repository, log, at))?.id);
    const before = await treeAt(from);
    if (to === undefined) return patchesOf(this.sinceThen(before, within));
    const changed = [...differences(objects, before, await treeAt(to))];
    return patchesOf(this.withContents(changed.filter((change) => isWithin(within, change.path))));
  }

  async fileAt(path: string, at: string): Promise<Content | undefined> {
    const log = await this.view.current();
    const moment = await findMoment(this.repository, log, at);
    return moment && this.fileIn(log, moment, tidyPath(path));
  }

  /** If the path had no file then, the file that has since been renamed to it. */
  fileIn(log: Log, moment: CommitRecord, path: string): Content | undefined {
    return this.contentIn(moment.id, path) ?? this.contentIn(moment.id, log.nameThen(path, moment.id));
  }

  async *earlierVersions(path: string): AsyncIterable<Uint8Array> {
    const seen = new Set<string>();
    for (const group of this.pending.all().reverse()) {
      const [bytes] = group.files.get(path)?.after ? await this.pending.bytes(group, [path]) : [];
      if (!bytes || seen.has(hashOf(bytes))) continue;
      seen.add(hashOf(bytes));
      yield bytes;
    }
    for (const touch of (await this.view.current()).ofFile(path)) {
      const content = this.contentIn(touch.record.id, touch.path);
      if (!content || seen.has(content.hash)) continue;
      seen.add(content.hash);
      yield content.bytes;
    }
  }

  /** Against the first parent, as `git revert -m 1` sees a merge. */
  changesOf({ id, parents }: CommitRecord): Difference[] {
    const { objects } = this.repository;
    return [...differences(objects, objects.treeOf(parents[0]), objects.treeOf(id))];
  }

  /** Each file at or under a path, as if it were new. */
  filesUnder(tree: ObjectId, path: string): Iterable<Difference> {
    const { objects } = this.repository;
    const entry = entryAt(objects, tree, path);
    if (entry?.mode === Mode.folder) return differences(objects, EMPTY_TREE, entry.id, path && `${path}/`);
    return entry ? [{ path, before: undefined, after: entry }] : [];
  }

  private contentIn(commit: ObjectId, path: string): Content | undefined {
    const { objects } = this.repository;
    return this.repository.contentOf(entryAt(objects, objects.treeOf(commit), path));
  }

  private *withContents(changes: Iterable<Difference>): Generator<Sides> {
    for (const { path, before, after } of changes) {
      yield { path, before: this.repository.contentOf(before), after: this.repository.contentOf(after) };
    }
  }

  private async *sinceThen(tree: ObjectId, within: string): AsyncGenerator<Sides> {
    const { repository, queue } = this;
    const then = new Map(Array.from(this.filesUnder(tree, within), ({ path, after }) => [path, after]));
    for (const path of new Set([...then.keys(), ...queue.files.keys()])) {
      if (!isWithin(within, path)) continue;
      if (
        repository.same(repository.versionOf(then.get(path)), queue.files.get(path)) ||
        queue.leavesOut(path)
      )
        continue;
      const [after] = await queue.contents([path]);
      yield { path, before: repository.contentOf(then.get(path)), after };
    }
  }
}

/** `./memory/` and `memory` are one folder, and `.` is the whole. */
export function tidyPath(path: string): string {
  const names = path.split('/').filter((name) => name !== '' && name !== '.');
  if (!path.startsWith('/') && !names.includes('..')) return names.join('/');
  throw new CrewfoldError(
    'usage',
    'bad-path',
    `"${path}" is not in the data folder. Give a path such as agents/cook.md.`,
  );
}

function entryOf({ id, author, turn, paths, time, summary, device, undoes }: CommitRecord): LogEntry {
  return {
    commit: id,
    author,
    turn,
    paths: [...paths],
    date: new Date(time * 1000).toISOString(),
    summary,
    ...(device !== undefined && { device }),
    ...(undoes !== undefined && { undoes }),
  };
}
