import { appendLines } from '../../engine/changes/append.ts';
import type { Draft } from '../../engine/changes/change.ts';
import { readDocument } from '../../engine/documents/document.ts';
import { textOf } from '../../engine/files/content.ts';
import type { Moment, Team } from '../team.ts';

export interface Run {
  /** The cause of the turn, such as a message's id. */
  key: string;
  turn: string;
  agent: string;
  /** `claimed` is on disk before a brain is called, and the other two are written with the reply. */
  state: 'claimed' | 'done' | 'failed';
}

export function recordRun(draft: Draft, device: string, moment: Moment, run: Run): Promise<void> {
  const line = JSON.stringify({ ...run, at: moment.instant });
  return appendLines(draft, `runs/${device}/${moment.date}.jsonl`, `${line}\n`);
}

/** The turn that claimed this cause, on any device. */
export async function turnThatClaimed(team: Team, key: string): Promise<string | undefined> {
  for (const content of await team.queue.contents(team.queue.pathsWithin('runs'))) {
    const text = content && textOf(content.bytes);
    if (!text?.includes(JSON.stringify(key))) continue;
    const runs = readDocument(text, 'jsonl').records.map(({ value }) => value as Partial<Run> | null);
    const claim = runs.find((run) => run?.key === key);
    if (claim) return String(claim.turn);
  }
  return undefined;
}
