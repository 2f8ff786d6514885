import { z } from 'zod';
import { appendLines } from '../../../engine/changes/append.ts';
import type { Draft } from '../../../engine/changes/change.ts';
import { readDocument } from '../../../engine/documents/document.ts';
import { contentOf, textOf } from '../../../engine/files/content.ts';
import { momentOf, type Team } from '../../team.ts';
import type { Fact } from '../fact.ts';

/** A record, so no undo reverses it and every later host has it. It holds no fact's words or name. */
const FOLDER = 'runs/tidy';

const Entry = z.object({
  /** The marks of the facts that were looked at. */
  seen: z.array(z.string()),
  /** Each is the marks of a fact and of those that gave way to it. */
  ties: z.array(z.array(z.string())),
  /** By conversation, the `at` of the last message of the user's that was read. */
  read: z.record(z.string(), z.string()),
});
export type Entry = z.infer<typeof Entry>;

/** It changes with what a fact says and who sees it, and not with what tidying writes in it. */
export const markOf = (fact: Pick<Fact, 'id' | 'text' | 'title' | 'private' | 'outside'>): string =>
  contentOf(
    JSON.stringify([fact.id, fact.text || fact.title, fact.private, fact.outside || undefined]),
  ).hash.slice(0, 12);

/** What earlier tidyings have dealt with. */
export class Ledger {
  private readonly seen = new Set<string>();
  private readonly ties = new Map<string, string[][]>();
  readonly read = new Map<string, string>();

  static async of({ queue }: Team): Promise<Ledger> {
    const ledger = new Ledger();
    for (const content of await queue.contents(queue.pathsWithin(FOLDER)))
      for (const { value } of readDocument((content && textOf(content.bytes)) ?? '', 'jsonl').records)
        ledger.add(Entry.safeParse(value).data);
    return ledger;
  }

  hasSeen(fact: Fact): boolean {
    return this.seen.has(markOf(fact));
  }

  /** If two such facts both hold today, the user has taken that back. */
  hasTied(one: Fact, other: Fact): boolean {
    return this.ties.get(markOf(one))?.some((tie) => tie.includes(markOf(other))) ?? false;
  }

  private add({ seen = [], ties = [], read = {} }: Partial<Entry> = {}): void {
    for (const mark of seen) this.seen.add(mark);
    for (const tie of ties)
      for (const mark of tie) this.ties.set(mark, [...(this.ties.get(mark) ?? []), tie]);
    for (const [id, at] of Object.entries(read)) if (at > (this.read.get(id) ?? '')) this.read.set(id, at);
  }
}

export const isBlank = ({ seen, ties, read }: Entry): boolean =>
  seen.length + ties.length + Object.keys(read).length === 0;

export const addToLedger = (team: Team, draft: Draft, entry: Entry): Promise<void> =>
  appendLines(draft, `${FOLDER}/${momentOf(team, new Date()).date}.jsonl`, `${JSON.stringify(entry)}\n`);
