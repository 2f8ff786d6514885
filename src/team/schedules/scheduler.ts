import type { Fault } from '../agents/faults.ts';
import type { Book, Desk, Notice, Plan } from './desk.ts';
import { type Entry, isOn, keyAt, wakeningOf } from './entry.ts';
import { faultsOf, lapseOf } from './faults.ts';
import { hasLapsed, type Mark, paid } from './mark.ts';
import { openBook, recallBook } from './recall.ts';
import { collect, reckon } from './reckon.ts';
import { instantOf } from './times.ts';
import { MINUTE } from './wall-clock.ts';
import { lateInWords } from './words.ts';

const LATE_AFTER = MINUTE;
/** How soon to look again at what is owed, and cannot run yet. */
const HELD_MS = 1000;

/** What is wrong with a schedule, in the light of how far it has come. */
export async function faultsNow(desk: Desk, entry: Entry, mark: Mark, now: number): Promise<Fault[]> {
  const { at = '', zone } = entry.rule;
  if (!isOn(entry) || mark.isSpent) return [];
  if (!hasLapsed(mark)) return faultsOf(entry, now);
  return (await desk.hasRun(keyAt(entry.id, instantOf(at, zone)))) ? [] : [lapseOf(entry)];
}

/** Fires what is due, whenever it is asked to look. It has no clock and no timer of its own. */
export class Scheduler {
  private book: Book | undefined;
  /** The survey that the book has been brought up to. */
  private surveyed: ReturnType<Desk['survey']>;
  private startedAt: number | undefined;

  constructor(private readonly desk: Desk) {}

  /** Resolves to when it has to look again, if the files stay as they are. One look at a time. */
  async look(now: number): Promise<number> {
    this.startedAt ??= now;
    const survey = this.desk.survey();
    if (!survey) return now + HELD_MS;
    const before = this.book;
    const plan: Plan =
      before && survey === this.surveyed
        ? { book: { ...before, marks: new Map(before.marks), lookedAt: now }, wakenings: [], notices: [] }
        : await this.planFor(before ?? (await openBook(this.desk, survey.entries, now)), survey, now);
    const { marks, told } = plan.book;
    collect(marks, now);

    let again = Infinity;
    for (const entry of survey.entries) {
      const mark = marks.get(entry.id);
      again = Math.min(again, mark?.next ?? again);
      if (!mark?.owed || entry.standing !== 'on') continue;
      if (this.desk.isBusy(entry)) {
        again = Math.min(again, now + HELD_MS);
        continue;
      }
      const { due, count } = mark.owed;
      const isLate = count > 1 || due < this.startedAt || now - due > LATE_AFTER;
      const late = isLate ? lateInWords(mark.owed, entry.rule.zone) : undefined;
      plan.wakenings.push({ ...wakeningOf(entry, keyAt(entry.id, due)), late });
      marks.set(entry.id, { ...mark, ...paid(mark), owed: undefined });
    }

    const isSame = before?.marks.size === marks.size && String(before.told) === String(told);
    const isIdle = isSame && [...marks].every(([id, mark]) => before.marks.get(id) === mark);
    if (!isIdle && !(await this.desk.carryOut(plan))) return now;
    [this.book, this.surveyed] = [plan.book, survey];
    return again;
  }

  /** At a take-over. The old host may have run what was due, so the caller shelves all that this queues. */
  async takeOver(entries: Entry[], now: number): Promise<void> {
    const { marks } = reckon(this.desk, await recallBook(this.desk, entries, now), entries, now);
    const plan: Plan = { book: { marks, lookedAt: now, told: [] }, wakenings: [], notices: [] };
    for (const entry of entries) {
      const mark = marks.get(entry.id);
      if (!mark?.owed || entry.standing !== 'on') continue;
      const [key, late] = [keyAt(entry.id, mark.owed.due), lateInWords(mark.owed, entry.rule.zone)];
      plan.wakenings.push({ ...wakeningOf(entry, key), late });
      const text = `It was due on ${late}. \`crewfold retry ${key}\` runs it.`;
      plan.notices.push({ kind: 'missed', path: entry.path, text });
      marks.set(entry.id, { ...mark, ...paid(mark), owed: undefined });
    }
    await this.desk.carryOut(plan);
  }

  /** The user hears of each fault once, and again only if it was put right in between. */
  private async planFor(book: Book, { entries, broken }: NonNullable<typeof this.surveyed>, now: number) {
    const { marks, notices } = reckon(this.desk, book, entries, now);
    const faults = new Map<string, Notice>(broken.map((notice) => [notice.path, notice]));
    for (const entry of entries) {
      const { path, rule } = entry;
      for (const { code, message } of await faultsNow(this.desk, entry, marks.get(entry.id) as Mark, now))
        faults.set(`${path} ${code} ${rule.at ?? ''}`, { kind: 'faulty', path, text: `${message}.` });
    }
    for (const [key, notice] of faults) if (!book.told.includes(key)) notices.push(notice);
    return { book: { marks, lookedAt: now, told: [...faults.keys()] }, wakenings: [], notices };
  }
}
