import { keyOf } from '../background/wake.ts';
import { hashOfText } from '../turns/delivery.ts';
import type { Book, Desk } from './desk.ts';
import { type Entry, isOn, readKey } from './entry.ts';
import { isCurrent, isSameText, type Mark, retimed } from './mark.ts';
import { instantOf, type Rule } from './times.ts';

/** The book as this device left it, with what commands have changed since. */
export async function openBook(desk: Desk, entries: Entry[], now: number): Promise<Book> {
  const book = await desk.book();
  if (!book) return recallBook(desk, entries, now);
  const marks = new Map(book.marks);
  for (const entry of entries) {
    let mark = marks.get(entry.id);
    const saved = Math.min(desk.savedAt(entry, 'file') ?? now, now);
    if (!mark || mark.gone !== undefined || saved <= book.lookedAt) continue;
    // A schedule that was paused and resumed while no hub ran looks unchanged, but for its commits.
    const between: { then: Entry; time: number }[] = [];
    for await (const { entry: then, time } of desk.pastVersions(entry)) {
      if (time <= book.lookedAt) break;
      if (then && (between.length > 0 || isOn(then) !== isOn(entry) || !isSameText(then.rule, entry.rule)))
        between.unshift({ then, time: Math.min(time, saved) });
    }
    for (const { then, time } of between)
      if (!isCurrent(mark, then.rule, isOn(then)))
        mark = { ...retimed(mark, then.rule, isOn(then), time), print: mark.print };
    marks.set(entry.id, mark);
  }
  return { ...book, marks };
}

/** Marks from the folder's own records, for a device that has none: a new host, or one that lost its state. */
export async function recallBook(desk: Desk, entries: Entry[], now: number): Promise<Book> {
  const names = new Set(entries.map(({ id }) => keyOf(id, '')));
  const latest = new Map<string, number>();
  for (const { key, hash } of entries.length > 0 ? await desk.keys() : []) {
    const { name, due } = readKey(key) ?? {};
    if (name === undefined || due === undefined || due > now) continue;
    // A file that was renamed since is known by its prompt.
    const by = names.has(name) ? name : (hash ?? name);
    latest.set(by, Math.max(due, latest.get(by) ?? due));
  }
  const marks: Book['marks'] = new Map();
  for (const entry of entries)
    marks.set(entry.id, { ...(await recall(desk, entry, latest, now)), print: '' });
  return { marks, lookedAt: now, told: [] };
}

/** Goes back through the file's versions to its last run, and from there lives through them again. */
async function recall(desk: Desk, entry: Entry, latest: Map<string, number>, now: number): Promise<Mark> {
  const lastWith = (prompt: string) => latest.get(hashOfText(prompt)) ?? -Infinity;
  let last = Math.max(latest.get(keyOf(entry.id, '')) ?? -Infinity, lastWith(entry.prompt));
  const saved = Math.min(desk.savedAt(entry, 'file') ?? now, now);
  const versions: { rule: Rule; isOn: boolean; time: number }[] = [
    { rule: entry.rule, isOn: isOn(entry), time: saved },
  ];
  for await (const { entry: then, time } of desk.pastVersions(entry)) {
    const later = versions[0] as (typeof versions)[0];
    last = Math.max(last, then ? lastWith(then.prompt) : last);
    if (later.time <= last) break;
    // A commit can follow its save by days, and every file of a clone is new.
    versions.unshift({
      rule: (then ?? later).rule,
      isOn: then ? isOn(then) : false,
      time: Math.min(time, later.time),
    });
  }

  let mark: Mark | undefined;
  for (const { rule, isOn, time } of versions) {
    if (mark && isCurrent(mark, rule, isOn)) continue;
    const isSpent = rule.at !== undefined && (last > time || last === instantOf(rule.at, rule.zone));
    const start = { rule, isOn: false, since: time, isSpent, last: last > -Infinity ? last : undefined };
    mark = retimed(mark && !isSpent ? mark : start, rule, isOn, rule.cron ? Math.max(time, last) : time);
  }
  return mark as Mark;
}
