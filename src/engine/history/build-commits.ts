import { type Cause, type ChangeQueue, USER } from '../changes/change.ts';
import type { Version } from '../files/content.ts';
import { encodeCommit } from './git/commit.ts';
import { asBuffer, type ObjectId } from './git/object.ts';
import type { ObjectWriter } from './git/object-writer.ts';
import type { Repository } from './git/repository.ts';
import type { Entry } from './git/tree.ts';
import { canHold, editTree, entryAt } from './git/tree-paths.ts';
import { type Edit, personOf, writeMessage } from './message.ts';
import { inChunks, pacer } from './pacing.ts';
import { type Group, isHandEdit, type Pending, type PendingFile } from './pending.ts';

const READ_AT_ONCE = 64;

interface Step {
  readonly path: string;
  readonly committed: Version | undefined;
  readonly wanted: Version | undefined;
  readonly from?: string;
}

export interface BuildParts {
  readonly repository: Repository;
  readonly pending: Pending;
  readonly queue: ChangeQueue;
  readonly device: string;
}

/** Turns sealed groups into a line of commits on top of a parent. It moves no branch. */
export class CommitBuilder {
  readonly commits: { id: ObjectId; subject: string }[] = [];
  private readonly pause = pacer();
  /** For a path whose pending content the user committed with git, the groups that it makes obsolete. */
  private readonly overtaken = new Map<string, Set<Group>>();
  private readonly everyGroup: Group[];
  private tree: ObjectId;

  constructor(
    private readonly parts: BuildParts,
    private readonly writer: ObjectWriter,
    private readonly parent: ObjectId | undefined,
  ) {
    this.tree = parts.repository.objects.treeOf(parent);
    this.everyGroup = parts.pending.all();
  }

  async add(group: Group): Promise<void> {
    const { repository, queue } = this.parts;
    const steps: Step[] = [];
    const missed: Step[] = [];
    for (const [path, file] of group.files) {
      await this.pause();
      if (queue.leavesOut(path) || !canHold(this.writer, this.tree, path)) continue;
      let committed = repository.versionOf(entryAt(this.writer, this.tree, path));
      if (this.overtakenOn(path, file, committed).has(group) || repository.same(committed, file.after))
        continue;
      if (!isHandEdit(group.cause) && this.lostItsBase(file, committed)) {
        missed.push({ path, committed, wanted: file.before });
        committed = file.before;
        if (repository.same(committed, file.after)) continue;
      }
      steps.push({ path, committed, wanted: file.after, from: file.from });
    }
    await this.commit({ author: USER }, missed);
    await this.commit(group.cause, await this.writeBlobs(group, steps));
  }

  /** Decided when a path is first met, while the tree still has the parent's version of it. */
  private overtakenOn(path: string, first: PendingFile, committed: Version | undefined): ReadonlySet<Group> {
    let groups = this.overtaken.get(path);
    if (groups) return groups;
    groups = NO_GROUPS;
    if (first.before?.hash !== committed?.hash) {
      const chain = this.everyGroup.filter((group) => group.files.has(path));
      const taken = chain.findLastIndex((group) => reached(group.files.get(path), committed));
      groups = new Set(chain.slice(0, Math.max(taken, 0)));
    }
    this.overtaken.set(path, groups);
    return groups;
  }

  /**
   * After a `git reset`, the branch can lack the version that a turn started from. It is put back first, so
   * that the turn's commit, and so its undo, holds only what the turn did.
   */
  private lostItsBase(file: PendingFile, committed: Version | undefined): boolean {
    if (!file.before || file.before.hash === committed?.hash || reached(file, committed)) return false;
    return this.parts.repository.objects.find(file.before.hash) !== undefined;
  }

  /** Returns the steps whose content is there. Any other is left for the next reconciliation. */
  private async writeBlobs(group: Group, steps: Step[]): Promise<Step[]> {
    const written = steps.filter((step) => !step.wanted);
    for (const chunk of inChunks(
      steps.filter((step) => step.wanted),
      READ_AT_ONCE,
    )) {
      const contents = await this.parts.pending.bytes(
        group,
        chunk.map((step) => step.path),
      );
      for (const [n, step] of chunk.entries()) {
        const bytes = contents[n];
        const id = bytes && (await this.writer.add({ type: 'blob', body: asBuffer(bytes) }));
        if (id === step.wanted?.hash) written.push(step);
        await this.pause();
      }
    }
    return written;
  }

  private async commit(cause: Cause, steps: Step[]): Promise<void> {
    if (steps.length === 0) return;
    const { repository } = this.parts;
    const entries = steps.map(({ path, wanted, committed }): [string, Entry | undefined] => [
      path,
      wanted && repository.entryFor(wanted, committed),
    ]);
    this.tree = await editTree(this.writer, this.tree, entries);
    await this.writeCommit(cause, steps.map(editOf), []);
  }

  /** Makes `other` part of the past, and changes no file. */
  merge(cause: Cause, other: ObjectId): Promise<void> {
    return this.writeCommit(cause, [], [other]);
  }

  private async writeCommit(cause: Cause, edits: Edit[], merged: ObjectId[]): Promise<void> {
    const message = writeMessage(cause, this.parts.device, edits);
    const parent = this.commits.at(-1)?.id ?? this.parent;
    const body = encodeCommit({
      tree: this.tree,
      parents: parent ? [parent, ...merged] : merged,
      author: personOf(cause.author.name),
      time: Math.floor(Date.now() / 1000),
      message,
    });
    const id = await this.writer.add({ type: 'commit', body });
    this.commits.push({ id, subject: message.slice(0, message.indexOf('\n')) });
  }
}

const NO_GROUPS = new Set<Group>();

/** Whether the file had this version at some point after its start. */
function reached(file: PendingFile | undefined, version: Version | undefined): boolean {
  if (!file) return false;
  return (
    file.after?.hash === version?.hash || (version !== undefined && !!file.through?.includes(version.hash))
  );
}

function editOf({ path, committed, wanted, from }: Step): Edit {
  return { path, from, verb: !wanted ? 'Remove' : committed ? 'Edit' : 'Add' };
}
