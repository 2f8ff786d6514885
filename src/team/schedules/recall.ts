import { keyOf } from '../background/wake.ts';
import { hashOfText } from '../turns/delivery.ts';
import type { Desk } from './desk.ts';
import { type Entry, isOn, readKey } from './entry.ts';
import { isCurrent, type Mark, retimed } from './mark.ts';
import { instantOf, type Rule } from './times.ts';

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
  for (const entry of entries) marks.set(entry.id, await recall(desk, entry, latest, now));
  return marks;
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
