import { isLineStart } from './lines.ts';
import type { Span } from './span.ts';

/** One side's edit. The span is in UTF-16 units of the base and of that side's text. */
export interface Hunk extends Span {
  readonly removed: string;
  readonly text: string;
  /** It removes and adds nothing but complete lines. */
  readonly wholeLines: boolean;
  /**
   * The removed text without the white space around it. Edits compete for words, never for the spaces
   * between them. Where no more than white space is removed, this is the empty range at `from`.
   */
  readonly core: { readonly from: number; readonly to: number };
}

export function hunkOf(base: string, side: string, changed: Span): Hunk {
  const span = fillsBlankLine(base, side, changed) ? withLineEnd(base, changed) : changed;
  const removed = base.slice(span.from, span.to);
  const text = side.slice(span.newFrom, span.newTo);
  const length = removed.trim().length;
  const from = length === 0 ? span.from : span.to - removed.trimStart().length;
  const wholeLines =
    isLineStart(base, span.from) && isLineStart(base, span.to) && isLineStart(text, text.length);
  const { newFrom, newTo } = span;
  return {
    from: span.from,
    to: span.to,
    newFrom,
    newTo,
    removed,
    text,
    wholeLines,
    core: { from, to: from + length },
  };
}

/** Words typed on a blank line are a new line, and merge as one. */
function fillsBlankLine(base: string, side: string, { from, to, newTo }: Span): boolean {
  const end = base[to] === '\r' ? '\r\n' : '\n';
  const blank = isLineStart(base, from) && isLineStart(base, to) && base.startsWith(end, to);
  return blank && !isLineStart(side, newTo) && side.startsWith(end, newTo);
}

function withLineEnd(base: string, span: Span): Span {
  const length = base[span.to] === '\r' ? 2 : 1;
  return { ...span, to: span.to + length, newTo: span.newTo + length };
}

export const removesWords = (hunk: Hunk): boolean => hunk.core.from < hunk.core.to;

export const isDeletion = (hunk: Hunk): boolean => hunk.text === '';

/** The hunks of one side that touch or intersect a range of the base. */
export function within(hunks: readonly Hunk[], from: number, to: number): Hunk[] {
  return hunks.slice(
    firstWhere(hunks, (hunk) => hunk.to >= from),
    firstWhere(hunks, (hunk) => hunk.from > to),
  );
}

/** Binary search: `holds` must be false up to some hunk and true from there on. */
export function firstWhere(hunks: readonly Hunk[], holds: (hunk: Hunk) => boolean): number {
  let [low, high] = [0, hunks.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const hunk = hunks[middle];
    if (hunk && holds(hunk)) high = middle;
    else low = middle + 1;
  }
  return low;
}
