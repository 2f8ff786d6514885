import { joinSpans, type Span } from './span.ts';
import { textSpans } from './text-spans.ts';

export interface TextEdit {
  readonly at: number;
  readonly remove: number;
  readonly insert: string;
}

/** Ascending edits, in UTF-16 units of `before`, that never split a surrogate pair. */
export function textEdits(before: string, after: string): TextEdit[] {
  const spans = textSpans(before, after).map((span) => wholeCodePoints(before, after, span));
  return joinSpans(spans, (a, b) => a.to >= b.from).map((span) => ({
    at: span.from,
    remove: span.to - span.from,
    insert: after.slice(span.newFrom, span.newTo),
  }));
}

function wholeCodePoints(before: string, after: string, { from, to, newFrom, newTo }: Span): Span {
  const head = splitsPair(before, from) || splitsPair(after, newFrom) ? 1 : 0;
  const tail = splitsPair(before, to) || splitsPair(after, newTo) ? 1 : 0;
  return { from: from - head, to: to + tail, newFrom: newFrom - head, newTo: newTo + tail };
}

const splitsPair = (text: string, at: number): boolean => (text.codePointAt(at - 1) ?? 0) > 0xffff;
