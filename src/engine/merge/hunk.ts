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

export function hunkOf(base: string, side: string, span: Span): Hunk {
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

export const removesWords = (hunk: Hunk): boolean => hunk.core.from < hunk.core.to;

export const isDeletion = (hunk: Hunk): boolean => hunk.text === '';
