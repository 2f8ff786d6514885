import { firstWhere, type Hunk } from './hunk.ts';
import { isLineStart } from './lines.ts';
import { tokensOf } from './words.ts';

const CONTEXT = 80;

/** What one side has in place of `from` to `to` of the base, with the rest of the line if that is short. */
export function passageOf(
  base: string,
  side: string,
  hunks: readonly Hunk[],
  from: number,
  to: number,
): string {
  // Hunks that only touch the range are shown too when they insert: they may be all that it holds.
  const first = firstWhere(hunks, (hunk) => hunk.to > from || hunk.from >= from);
  const end = firstWhere(hunks, (hunk) => hunk.from >= to && (hunk.to > to || from < to));
  const [before, opening, last] = [hunks[first - 1], hunks[first], hunks[end - 1]];
  const start = opening && opening.from < from ? opening.newFrom : from + shiftAfter(before);
  const stop = last && last.to > to ? last.newTo : to + shiftAfter(last);

  const wholeLines = isLineStart(base, to) && isLineStart(side, start) && isLineStart(side, stop);
  const passage = wholeLines
    ? side.slice(start, stop)
    : leadOf(side, start) + side.slice(start, stop) + trailOf(side, stop);
  return passage.trimEnd().replace(/^[\r\n]+/, '');
}

const shiftAfter = (hunk: Hunk | undefined): number => (hunk ? hunk.newTo - hunk.to : 0);

function leadOf(text: string, at: number): string {
  const lead = text.slice(Math.max(0, at - CONTEXT), at);
  if (at <= CONTEXT || lead.includes('\n')) return lead.slice(lead.lastIndexOf('\n') + 1);
  return lead.slice(tokensOf(lead)[1]?.at ?? lead.length);
}

function trailOf(text: string, at: number): string {
  const trail = text.slice(at, at + CONTEXT);
  const lineEnd = trail.indexOf('\n');
  return trail.slice(0, lineEnd >= 0 ? lineEnd : (tokensOf(trail).at(-1)?.at ?? 0));
}
