import { keyOf } from '../background/wake.ts';
import { hashOfText } from '../turns/delivery.ts';
import type { Desk } from './desk.ts';
import { type Entry, isOn, readKey, wakeningOf } from './entry.ts';
import { isSameText, type Mark, retimed } from './mark.ts';
import { instantOf } from './times.ts';

/** Marks from the folder's own records, for a device that has none: a new host, or one that lost its state. */
export async function recallMarks(desk: Desk, entries: Entry[], now: number): Promise<Map<string, Mark>> {
  const names = new Set(entries.map(({ id }) => keyOf(id, '')));
  const latest = new Map<string, number>();
  for (const { key, hash } of entries.length > 0 ? await desk.keys() : []) {
    const { name, due } = readKey(key) ?? {};
    if (name === undefined || due === undefined || due > now) continue;
    // A file that was renamed since is known by its prompt.
    const by = names.has(name) ? name : (hash ?? name);
    latest.set(by, Math.max(due, latest.get(by) ?? due));
  }

  const marks = new Map<string, Mark>();
  for (const entry of entries) {
    const { id, rule } = entry;
    const last = latest.get(keyOf(id, '')) ?? latest.get(hashOfText(wakeningOf(entry, '').text));
    const written = await ruleSince(desk, entry, now);
    const hasRun = last !== undefined && rule.at !== undefined;
    const isSpent = hasRun && (last > written || last === instantOf(rule.at ?? '', rule.zone));
    const from = rule.at === undefined ? Math.max(written, last ?? written) : written;
    const blank = { rule, isOn: false, since: from, last, isSpent };
    marks.set(id, retimed(blank, rule, isOn(entry), from));
  }
  return marks;
}

/** A clone's files are all new, and a file is saved anew with its prompt, so history may know an earlier time. */
async function ruleSince(desk: Desk, entry: Entry, now: number): Promise<number> {
  let since = Math.min(desk.savedAt(entry, 'file') ?? now, now);
  for await (const { rule, time } of desk.pastRules(entry)) {
    if (!rule || !isSameText({ ...rule, zone: '' }, entry.rule)) break;
    since = Math.min(since, time);
  }
  return since;
}
