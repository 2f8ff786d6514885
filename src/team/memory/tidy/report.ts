import { z } from 'zod';
import { titleFrom } from '../../inbox/leave-note.ts';

const MOST_LISTED = 100;

export const Change = z.object({
  kind: z.enum(['merged', 'retired', 'added']),
  id: z.string(),
  text: z.string(),
  by: z.string().optional().describe('The fact that took its place.'),
  outside: z.boolean().optional(),
  confirmed: z.boolean().optional().describe('With `false` it waits for your yes.'),
});
export type Change = z.infer<typeof Change>;

export const Report = z.object({
  turn: z.string().nullable().describe('For `undo`. Null if no fact changed, and in a dry run.'),
  changes: z.array(Change).describe('To shared facts.'),
  privateChanges: z.int(),
  left: z.object({ facts: z.int(), messages: z.int() }).describe('What waits for the next tidying.'),
  warnings: z.array(z.string()).describe('Why a part of the work had no brain.'),
  summary: z.string(),
});
export type Report = z.infer<typeof Report>;

function lineOf({ kind, id, text, by, outside, confirmed }: Change): string {
  const what = {
    merged: `Merged ${id} into ${by}`,
    retired: `Retired ${id} for ${by}`,
    added: `Added ${id}`,
  };
  const notes = [outside && ' (from outside)', confirmed === false && ' (waits for your yes)'].filter(
    Boolean,
  );
  return `- ${what[kind]}${notes.join('')}: ${titleFrom(text)}`;
}

/** For the inbox and the terminal. Private facts are only counted. */
export function summaryOf(report: Omit<Report, 'summary'>, isDry: boolean): string {
  const { turn, changes, privateChanges, left, warnings } = report;
  const lines = changes.slice(0, MOST_LISTED).map(lineOf);
  if (changes.length > MOST_LISTED) lines.push(`- More changes: ${changes.length - MOST_LISTED}`);
  if (privateChanges > 0) lines.push(`- Changes to private facts: ${privateChanges}`);
  const waiting = Object.entries(left).flatMap(([what, count]) =>
    count === 0 ? [] : `${count} ${count === 1 ? what.slice(0, -1) : what}`,
  );
  return [
    lines.join('\n') || (waiting.length > 0 ? 'No fact was changed.' : 'There was nothing to tidy.'),
    waiting.length > 0 && `Left for next time: ${waiting.join(' and ')}.`,
    ...warnings,
    turn && `\`crewfold undo ${turn}\` reverses all of it.`,
    isDry && lines.length > 0 && 'This was a dry run, so nothing was changed.',
  ]
    .filter(Boolean)
    .join('\n\n');
}
