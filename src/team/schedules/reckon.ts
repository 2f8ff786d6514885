import { contentOf } from '../../engine/files/content.ts';
import type { Book, Desk, KeptMark, Notice } from './desk.ts';
import { type Entry, isOn } from './entry.ts';
import { collected, isCurrent, isSameText, losesToday, type Mark, retimed } from './mark.ts';
import { DAY, MINUTE } from './wall-clock.ts';
import { dateInWords } from './words.ts';

/** A file that is back this soon was being saved, moved or synced, and was never meant to be gone. */
const BRIEF_ABSENCE = MINUTE;
const KEPT_WHEN_GONE = 90 * DAY;

const printOf = ({ agent, prompt }: Entry) => contentOf(`${agent}\n${prompt}`).hash;

/** Brings the marks up to the files and to `now`. It stores nothing, and a mark that holds stays the same object. */
export function reckon(desk: Desk, book: Book, entries: Entry[], now: number) {
  const marks = new Map(book.marks);
  const notices: Notice[] = [];
  const ids = new Set(entries.map(({ id }) => id));
  const missing = [...marks].filter(([id]) => !ids.has(id));

  for (const entry of entries) {
    const print = printOf(entry);
    const renamed = marks.has(entry.id)
      ? undefined
      : missing.find(([id, it]) => marks.has(id) && it.print === print && isSameText(it.rule, entry.rule));
    if (renamed) marks.delete(renamed[0]);
    const kept = marks.get(entry.id) ?? renamed?.[1];
    let mark: Mark | undefined = kept;
    if (kept?.gone !== undefined && now - kept.gone > BRIEF_ABSENCE) mark = { ...kept, isOn: false };
    if (!mark || !isCurrent(mark, entry.rule, isOn(entry))) {
      const before = mark;
      mark = retimed(before, entry.rule, isOn(entry), changedAt(desk, entry, kept, book.lookedAt, now));
      if (before?.isOn && losesToday(before, mark)) notices.push(movedPast(entry, mark));
    }
    const holds = mark === kept && kept.print === print && kept.gone === undefined;
    marks.set(entry.id, holds ? kept : { ...mark, print, gone: undefined });
  }

  for (const [id, mark] of missing) {
    if (!marks.has(id)) continue;
    if (mark.gone === undefined) marks.set(id, { ...mark, gone: now });
    else if (now - mark.gone > KEPT_WHEN_GONE) marks.delete(id);
  }
  collect(marks, now);
  return { marks, notices };
}

/** All that there is to do while the files stay as they are. */
export function collect(marks: Map<string, KeptMark>, now: number): void {
  for (const [id, mark] of marks) {
    const later = mark.gone === undefined ? collected(mark, now) : mark;
    if (later !== mark) marks.set(id, { ...mark, ...later });
  }
}

/** When the change was made, which may have been while no hub ran. It cannot be from before the last look. */
function changedAt(desk: Desk, entry: Entry, kept: KeptMark | undefined, lookedAt: number, now: number) {
  const isInSettings = kept && kept.gone === undefined && isSameText(kept.rule, entry.rule);
  const times = [lookedAt, desk.savedAt(entry, 'file') ?? now];
  if (isInSettings) times.push(desk.savedAt(entry, 'settings') ?? now);
  const saved = Math.min(Math.max(...times), now);
  // A reminder that was written offline may have been in time, though it arrives too late.
  const mayBeOlder = entry.rule.at !== undefined && !isInSettings && !kept?.isSpent;
  return Math.min(saved, (mayBeOlder ? desk.awaySince(entry) : undefined) ?? saved);
}

function movedPast({ id, path, rule }: Entry, { next }: Mark): Notice {
  const then = next === undefined ? '' : ` It runs next on ${dateInWords(next, rule.zone)}.`;
  const text = `It had yet to run that day, and its new time was past.${then} \`crewfold schedule run ${id}\` runs it now.`;
  return { kind: 'moved', path, text };
}
