import { foldersAbove } from '../files/paths.ts';
import type { ObjectId } from './git/object.ts';
import type { CommitRecord } from './log-records.ts';

/** A commit, and what a file was called in it. */
export interface Touch {
  readonly record: CommitRecord;
  readonly path: string;
}

/** Positions in the log under each key, oldest first. */
class Positions {
  private readonly lists = new Map<string, number[]>();

  add(key: string, position: number): void {
    const list = this.lists.get(key);
    if (!list) this.lists.set(key, [position]);
    else if (list.at(-1) !== position) list.push(position);
  }

  of(key: string): readonly number[] {
    return this.lists.get(key) ?? [];
  }
}

/** The commits of the branch, parents before children, indexed by path and turn. It only grows. */
export class Log {
  readonly records: CommitRecord[] = [];
  private readonly byId = new Map<ObjectId, number>();
  private readonly byFile = new Positions();
  private readonly byFolder = new Positions();
  private readonly byTurn = new Positions();
  private readonly byUndone = new Positions();
  private readonly renames = new Map<CommitRecord, { to: Map<string, string>; from: Map<string, string> }>();

  get tip(): CommitRecord | undefined {
    return this.records.at(-1);
  }

  append(record: CommitRecord): void {
    const position = this.records.push(record) - 1;
    this.byId.set(record.id, position);
    if (record.turn !== null) this.byTurn.add(record.turn, position);
    if (record.undoes !== undefined) this.byUndone.add(record.undoes, position);
    for (const path of record.paths) {
      this.byFile.add(path, position);
      for (const folder of foldersAbove(path)) this.byFolder.add(folder, position);
    }
    if (record.renames) {
      const from = new Map(record.renames.map(([old, path]) => [path, old]));
      this.renames.set(record, { to: new Map(record.renames), from });
    }
  }

  get(id: ObjectId | undefined): CommitRecord | undefined {
    return this.records[this.positionOf(id)];
  }

  positionOf(id: ObjectId | undefined): number {
    return this.byId.get(id ?? '') ?? -1;
  }

  /** Oldest first. */
  ofTurn(turn: string): CommitRecord[] {
    return this.byTurn.of(turn).flatMap((position) => this.records[position] ?? []);
  }

  /** The commits that touch a file or a folder, newest first. */
  under(path: string): CommitRecord[] {
    const positions = new Set(this.byFolder.of(path));
    for (const { record } of this.ofFile(path)) positions.add(this.positionOf(record.id));
    return [...positions].sort((a, b) => b - a).flatMap((position) => this.records[position] ?? []);
  }

  /** The commits that touch a file, newest first, back through its renames. */
  *ofFile(today: string): Generator<Touch> {
    let before = Infinity;
    for (let path: string | undefined = today; path !== undefined; ) {
      const name: string = path;
      path = undefined;
      for (const position of this.byFile.of(name).toReversed()) {
        const record = this.records[position];
        if (!record || position >= before) continue;
        yield { record, path: name };
        before = position;
        path = this.renames.get(record)?.from.get(name);
        if (path !== undefined) break;
      }
    }
  }

  /** What the file at `path` in a commit is called at the tip. */
  nameToday(path: string, commit: ObjectId): string {
    for (const position of this.byFile.of(path)) {
      const record = this.records[position];
      if (!record || position <= this.positionOf(commit)) continue;
      const renamed = this.renames.get(record)?.to.get(path);
      if (renamed !== undefined) return this.nameToday(renamed, record.id);
    }
    return path;
  }

  /** What the file that is at `path` today was called in a commit. */
  nameThen(path: string, commit: ObjectId): string {
    let name = path;
    for (const { record } of this.ofFile(path)) {
      if (this.positionOf(record.id) <= this.positionOf(commit)) break;
      name = this.renames.get(record)?.from.get(name) ?? name;
    }
    return name;
  }

  /** The undo of this commit or of its turn, unless that was itself undone. */
  undoOf(record: CommitRecord): CommitRecord | undefined {
    return [...this.byUndone.of(record.id), ...this.byUndone.of(record.turn ?? '')]
      .filter((position) => position > this.positionOf(record.id))
      .flatMap((position) => this.records[position] ?? [])
      .find((undo) => !this.undoOf(undo));
  }
}
