import { type Change, type FileChange, USER } from '../changes/change.ts';
import { combine } from '../changes/combine.ts';
import { setAside } from '../changes/set-aside.ts';
import { type Content, contentOf, sameVersion, textOf } from '../files/content.ts';
import type { Hold, Origin, Surroundings } from './hold.ts';
import { noticeOf } from './notice.ts';
import { requireWordsKept } from './unshared-words.ts';
import { hasDiverged, reunited, withEdit } from './versions.ts';

const isNewNote = ({ path, before, after, from }: FileChange) =>
  path.startsWith('inbox/') && after && !before && !from;

/** Splits one change into what this device's folder gets, and what sync and history see. */
export class Screening {
  readonly own: FileChange[] = [];
  readonly shared: FileChange[] = [];
  readonly holds = new Map<string, Hold | undefined>();
  private readonly files: Map<string, FileChange>;
  private readonly notes = new Map<string, Content>();
  /** It has been shared already: it comes from another device, or back from history. */
  private readonly isTrusted: boolean;

  constructor(
    private readonly around: Surroundings,
    private readonly change: Change,
    private readonly origin: Origin,
  ) {
    this.files = new Map(change.files.map((file) => [file.path, file]));
    this.isTrusted = change.author.device !== undefined || Boolean(origin.sharedWrites && change.summary);
  }

  async run(): Promise<this> {
    const { saved, sharedWrites, review } = this.origin;
    const sources = new Set(this.change.files.map(({ from }) => from));
    for (const file of this.change.files) {
      const { path, after } = file;
      if (sharedWrites?.has(path) && !sources.has(path)) continue;
      if (!after) await this.removed(file, sources.has(path));
      else if (isNewNote(file) && !this.isTrusted && !saved?.has(path)) this.notes.set(path, after);
      else await this.written(file, after);
    }
    for (const [path, content] of sharedWrites ?? [])
      if (!sources.has(path)) await this.sharedWrite(await this.unchanged(path), content);
    if (review) await this.review(await this.unchanged(review.path), review.allows);
    await this.addNotes();
    return this;
  }

  private async written(file: FileChange, after: Content): Promise<void> {
    const { path, from } = file;
    const before = this.files.get(from ?? path)?.before;
    const hold = this.around.holds.get(from ?? path);
    if (!hold || !before) {
      const isNews = !this.isTrusted && before?.hash !== after.hash;
      const problems = isNews ? await this.around.check(path, after, before) : [];
      if (problems.length > 0) return this.settle(file, { base: before, shared: before, problems }, before);
      this.own.push(file);
      this.shared.push(file);
      return;
    }
    if (this.origin.sharedWrites) return this.sharedWrite({ ...file, after: before }, after);

    const { author, summary, keepsRemoved } = this.change;
    const problems = await this.around.check(path, after, hold.shared);
    if (problems.length === 0 && author.name !== USER.name) {
      // History lacks what the user saved, so an agent's version must not take its place.
      const { content, notes } = reunited(path, hold, after, USER);
      this.keepNotes(notes);
      return this.settle({ ...file, after: before }, { shared: content, problems: hold.problems });
    }
    if ((summary || author.turn) && !keepsRemoved) requireWordsKept(from ?? path, hold, before, after);
    // What a program adds beside the withheld part, such as a reply in a transcript, need not wait for it.
    const edited =
      problems.length > 0 && !this.origin.saved ? withEdit(path, hold, before, after) : undefined;
    const passes = edited?.shared && (await this.around.check(path, edited.shared, hold.shared)).length === 0;
    return this.settle(file, { ...(passes && edited), problems });
  }

  /** `file` leaves the withheld version as it is, and `content` is for the shared one. */
  private async sharedWrite(file: FileChange, content: Content | undefined): Promise<void> {
    const { path, from, after: own } = file;
    const { shared, problems = [] } = this.around.holds.get(from ?? path) ?? {};
    if (!own) return;
    const typed = content && !this.isTrusted ? await this.around.check(path, content, shared) : [];
    if (!content || typed.length === 0) return this.settle(file, { shared: content, problems });
    const merged = combine(path, shared, own, { content, author: this.change.author });
    this.keepNotes(merged.notes);
    await this.settle(
      { ...file, after: merged.content },
      { problems: await this.around.check(path, merged.content, shared) },
    );
  }

  private async review(file: FileChange, allows: boolean): Promise<void> {
    const hold = this.around.holds.get(file.path);
    if (!hold || !file.after) return;
    await this.settle(file, {
      problems: allows ? [] : await this.around.check(file.path, file.after, hold.shared),
    });
  }

  private async removed(file: FileChange, isRenamed: boolean): Promise<void> {
    const { path, before, leftOut } = file;
    const hold = this.around.holds.get(path);
    const { base = contentOf(''), shared } = hold ?? { shared: before };
    if (hold) this.holds.set(path, undefined);
    if (hold && !isRenamed) {
      // Only a command is refused. A letter that a turn takes has to go, and is set aside below.
      if (this.change.summary) requireWordsKept(path, hold, before);
      await this.removeNotice(hold);
      const isByHand = this.origin.saved !== undefined;
      const unseen = hasDiverged(hold) ? shared : undefined;
      if (unseen && isByHand && !leftOut) return void this.own.push({ path, before, after: unseen });
      const other = isByHand ? unseen : this.change.summary || path.startsWith('inbox/') ? undefined : before;
      if (other) this.keepNotes(setAside({ kind: 'overlap', path, author: USER, kept: base, other }));
    }
    this.own.push(file);
    if (shared) this.shared.push({ ...file, before: shared });
  }

  /** Begins or changes a hold, or ends it if no problem is left. `was` is the shared version of a file without one. */
  private async settle(file: FileChange, changes: Hold, was?: Content): Promise<void> {
    const { path, from } = file;
    const old = this.around.holds.get(from ?? path);
    const hold: Hold = { ...old, ...changes };
    let [own, shared] = [file.after, hold.shared];
    const ends = hold.problems.length === 0;
    if (ends && own) {
      const { content, notes } = reunited(path, hold, own, USER);
      this.keepNotes(notes);
      own = shared = content;
    }
    if (ends) await this.removeNotice(hold);
    this.holds.set(path, ends ? undefined : { ...hold, notice: await this.noticeFor(path, hold) });

    if (!sameVersion(file.before, own)) this.own.push({ ...file, after: own });
    const seen = old ? old.shared : was;
    const before = from ? undefined : seen;
    if (!sameVersion(before, shared)) this.shared.push({ path, before, after: shared, from: seen && from });
  }

  private async addNotes(): Promise<void> {
    if (this.notes.size === 0) return;
    const paths = [...new Set([...this.around.holds.keys(), ...this.holds.keys()])];
    const earlier = await Promise.all(paths.map((path) => this.around.own(path)));
    const withheld = [...earlier, ...paths.map((path) => this.files.get(path)?.after)].flatMap(
      (it) => it ?? [],
    );
    for (const [path, note] of this.notes) {
      const text = textOf(note.bytes);
      const after = text === undefined ? note : contentOf(await this.around.mask(text, withheld));
      await this.written({ path, before: undefined, after }, after);
    }
  }

  /** Sync keeps its own records of what it writes, and would miss a note added to that. The review adds it. */
  private async noticeFor(file: string, hold: Hold): Promise<Hold['notice']> {
    if (this.isTrusted || hold.notice?.file === file) return hold.notice;
    await this.removeNotice(hold);
    const isMade = Boolean(this.change.summary) && !hold.notice && !hold.base && !hold.shared;
    const [path, after] = noticeOf(file, hold.problems, isMade);
    this.addToBoth({ path, before: undefined, after });
    return { path, file };
  }

  private async removeNotice({ notice }: Hold): Promise<void> {
    const path = notice?.path;
    if (!path || this.files.has(path) || this.around.holds.has(path)) return;
    const before = await this.around.own(path);
    if (before) this.addToBoth({ path, before, after: undefined });
  }

  private async unchanged(path: string): Promise<FileChange> {
    const content = await this.around.own(path);
    return { path, before: content, after: content };
  }

  private keepNotes(notes: Map<string, Content>): void {
    for (const [path, note] of notes) this.notes.set(path, note);
  }

  private addToBoth(file: FileChange): void {
    this.own.push(file);
    this.shared.push(file);
  }
}
