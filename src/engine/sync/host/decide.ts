import type { Author, ChangeQueue, Draft } from '../../changes/change.ts';
import { type Combined, combine, combineWithoutBase } from '../../changes/combine.ts';
import { CrewfoldError } from '../../errors.ts';
import { type Content, contentOf } from '../../files/content.ts';
import { checkedPath, foldersAbove } from '../../files/paths.ts';
import { type Batch, newFileId, type Placed, protocolError, sameDoc } from '../protocol.ts';
import { type Catalog, cameThrough } from './catalog.ts';
import { baseSince, hasAdditionsOf } from './doubted-base.ts';
import type { Applied, Revision } from './revision.ts';

/** `resend` asks for the batch again, with its whole content and base. */
export type Verdict = 'exact' | 'merged' | 'resend';

interface Outcome extends Partial<Combined> {
  batch: Batch;
  /** Where the host has the file, and what it holds. */
  source?: { path: string; content: Content };
  /** Absent if the file is deleted. */
  target?: string;
  applied?: Applied;
}

/** Decides what a replica's batches make of the host's files. Yjs carries edits; this is where they merge. */
export class Decision {
  readonly verdicts = new Map<Batch, Verdict>();
  /** The ids and paths of the files that have taken in a new one, with no note to keep its words. */
  private readonly absorbed = new Map<string, string>();

  constructor(
    private readonly queue: ChangeQueue,
    private readonly catalog: Catalog,
    private readonly draft: Draft,
    private readonly author: Required<Pick<Author, 'name' | 'device'>>,
    private readonly holds: (hash: string) => boolean = () => false,
  ) {}

  /** Reads every file involved. That can take in saves and so change the catalog; afterwards it stands still. */
  async read(batches: Batch[]): Promise<void> {
    for (const { id, file } of batches) {
      const pathNow = () => this.catalog.get(id)?.file?.path;
      for (let read: string | undefined; read !== pathNow(); ) {
        read = pathNow();
        if (read) await this.draft.read(read);
      }
      for (const path of file ? [...foldersAbove(checkedPath(file.path)), file.path] : [])
        await this.draft.read(path);
      const leftOut = [pathNow(), file?.path].find((path) => path && this.queue.leavesOut(path));
      if (leftOut) {
        throw new CrewfoldError(
          'conflict',
          'left-out',
          `On the host, ${leftOut} is ignored, too large or unreadable.`,
        );
      }
    }
  }

  async decide(batches: Batch[], revision: Revision): Promise<void> {
    const outcomes: Outcome[] = [];
    for (const batch of batches) {
      const repeated = this.catalog.get(batch.id)?.seen?.[this.author.device] === batch.seq;
      const outcome = repeated ? undefined : await this.outcomeOf(batch);
      if (!outcome && !repeated && batch.whole) throw protocolError('it lacks the content of a file');
      this.verdicts.set(batch, outcome?.applied ? 'exact' : outcome || repeated ? 'merged' : 'resend');
      if (outcome) outcomes.push(outcome);
    }
    // Every file that moves is lifted before any is put down, so that two can swap their names.
    for (const { source, target } of outcomes)
      if (source && source.path !== target) this.draft.remove(source.path);
    const rank = ({ source, target }: Outcome) => (!source ? 2 : source.path === target ? 0 : 1);
    const ids = new Map<string, string>();
    for (const outcome of outcomes.sort((a, b) => rank(a) - rank(b)))
      await this.place(outcome, revision, ids);
    for (const [{ id, seq }, verdict] of this.verdicts) {
      if (verdict !== 'resend') revision.acknowledge(id, this.author.device, seq);
    }
    for (const { batch, source } of outcomes) {
      const knowsName = source && batch.base?.path === source.path;
      if (knowsName) revision.markAbsorbed(batch.id, this.author.device, undefined);
    }
    for (const [id, path] of this.absorbed) revision.markAbsorbed(id, this.author.device, path);
  }

  private async outcomeOf(batch: Batch): Promise<Outcome | undefined> {
    const row = this.catalog.get(batch.id);
    const live = row?.file;
    const absorbedAt = row?.absorbed?.[this.author.device];
    if (batch.hash && (absorbedAt || !sameDoc(batch.onto, live))) return undefined;
    const { base, file } = batch.hash && live ? { base: live, file: { ...live, hash: batch.hash } } : batch;
    const current = live && (await this.draft.read(live.path));
    const source = live && current && { path: live.path, content: current };
    // The replica has two files where the host has one, and what it takes out of one is still in the other.
    const isTwin = absorbedAt && base && base.path !== absorbedAt && base.path !== source?.path;
    if (!file) {
      const stays = source && (isTwin || source.content.hash !== base?.hash);
      return stays ? { batch, source, target: source.path, content: current } : { batch, source };
    }
    const inDoubt = batch.doubt && base && base.hash !== current?.hash && !this.holds(base.hash);
    const unchanged = file.hash === base?.hash && file.path === base.path;
    if (!source && batch.doubt === 'drop' && !inDoubt && unchanged) return { batch };
    if (!source || !base) {
      const content = given(batch.bytes, file);
      if (!content || !source) return content && { batch, target: file.path, content };
      // A creation that comes again, from a replica whose state went back in time.
      const merged = combineWithoutBase(source.path, source.content, { content, author: this.author });
      return { batch, source, target: source.path, ...merged };
    }

    // Of two renames, the host's stays.
    const target = source.path === base.path ? file.path : source.path;
    const ours = source.content;
    const executable = file.executable === base.executable ? ours.executable : file.executable;
    const outcome = (content: Content) => ({ batch, source, target, content: { ...content, executable } });
    if ((file.hash === base.hash && !inDoubt) || file.hash === ours.hash) return outcome(ours);
    // A replica whose state went back in time takes what it was sent for an edit of its own.
    if (row && cameThrough(row, base.hash, file.hash)) return outcome(ours);
    if (batch.update && !isTwin && sameDoc(batch.onto, live)) {
      const doc = await this.catalog.docs.take(batch.id, live, ours);
      const content = doc?.apply(batch.update, file.hash);
      return doc && content && { ...outcome(content), applied: { doc, update: batch.update } };
    }
    const theirs = given(batch.bytes, file);
    const known = [ours, theirs].find((side) => side?.hash === base.hash) ?? given(batch.baseBytes, base);
    const earlier = isTwin ? undefined : inDoubt ? this.fallback(batch, target, known, ours) : known;
    if (!theirs || !(earlier || batch.whole)) return undefined;
    // The host took this version in before it lost its state, and the replica never heard that it had.
    if (batch.doubt && earlier && this.holds(file.hash) && hasAdditionsOf(ours, earlier, theirs))
      return outcome(ours);
    const loser = { content: theirs, author: this.author };
    const { content, notes } = earlier
      ? combine(target, earlier, ours, loser)
      : combineWithoutBase(target, ours, loser);
    return { ...outcome(content), notes };
  }

  private fallback(
    batch: Batch,
    path: string,
    base: Content | undefined,
    ours: Content,
  ): Content | undefined {
    const committed = base && batch.committed && contentOf(batch.committed, base.executable);
    return committed && this.holds(committed.hash) ? baseSince(path, committed, base, ours) : undefined;
  }

  private async place(outcome: Outcome, revision: Revision, ids: Map<string, string>): Promise<void> {
    const { batch, source, target, content, applied } = outcome;
    if (!target || !content) return source && revision.remove(batch.id);
    const write = async (
      id: string,
      path: string,
      before: Content | undefined,
      after: Content,
      from?: string,
    ) => {
      ids.set(path, id);
      this.draft.write(path, after.bytes, { executable: after.executable, from });
      await revision.put(id, path, before, after, after === content ? applied : undefined);
    };
    let { notes } = outcome;
    const occupant = source ? undefined : await this.draft.read(target);
    const occupantId = ids.get(target) ?? this.catalog.at(target)?.id;
    if (occupant && occupantId) {
      // Both sides made this path. The host's file keeps its id, and the replica's id is never used.
      const merged = combineWithoutBase(target, occupant, { content, author: this.author });
      await write(occupantId, target, occupant, merged.content);
      notes = merged.notes;
      if (notes.size === 0) this.absorbed.set(occupantId, target);
    } else {
      const path = source?.path === target ? target : await this.freePath(target);
      await write(batch.id, path, source?.content, content, source?.path === path ? undefined : source?.path);
    }
    for (const [path, note] of notes ?? []) await write(newFileId(), path, undefined, note);
  }

  /** Two different files cannot share a name, and nor can a file and a folder: the newcomer gets a number. */
  private async freePath(wanted: string): Promise<string> {
    const names = wanted.split('/');
    let path = '';
    for (const [index, name] of names.entries()) {
      const isFile = index === names.length - 1;
      const taken = async (at: string) => (await this.draft.read(at)) || (isFile && this.draft.isFolder(at));
      let free = path + name;
      for (let number = 2; await taken(free); number++) {
        free = path + name.replace(/(?<=.)(\.[^.]*)?$/, ` ${number}$1`);
      }
      path = isFile ? free : `${free}/`;
    }
    return path;
  }
}

function given(bytes: Uint8Array | undefined, { hash, executable, path }: Placed): Content | undefined {
  const content = bytes && contentOf(bytes, executable);
  if (content && content.hash !== hash) throw protocolError(`the content of ${path} does not match its hash`);
  return content;
}
