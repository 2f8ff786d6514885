/** A place where two sequences differ: `from` to `to` in the old one became `newFrom` to `newTo`. */
export interface Span {
  readonly from: number;
  readonly to: number;
  readonly newFrom: number;
  readonly newTo: number;
}

export function spanOver(before: { length: number }, after: { length: number }): Span {
  return { from: 0, to: before.length, newFrom: 0, newTo: after.length };
}

export const sizeOf = (span: Span): number => span.to - span.from + span.newTo - span.newFrom;

export const isOneSided = (span: Span): boolean => span.from === span.to || span.newFrom === span.newTo;

export function shifted(span: Span, by: number, newBy: number): Span {
  return { from: span.from + by, to: span.to + by, newFrom: span.newFrom + newBy, newTo: span.newTo + newBy };
}

/** What is left of `span` around ascending pairs of positions that match. Some gaps may be empty. */
export function gapsAround(span: Span, pairs: readonly (readonly [number, number])[]): Span[] {
  const gaps: Span[] = [];
  let { from, newFrom } = span;
  for (const [to, newTo] of pairs) {
    gaps.push({ from, to, newFrom, newTo });
    from = to + 1;
    newFrom = newTo + 1;
  }
  gaps.push({ ...span, from, newFrom });
  return gaps;
}

/** Makes one span of each run of neighbours that `belongTogether`. */
export function joinSpans(spans: readonly Span[], belongTogether: (a: Span, b: Span) => boolean): Span[] {
  const joined: Span[] = [];
  for (const span of spans) {
    const last = joined.at(-1);
    if (last && belongTogether(last, span))
      joined[joined.length - 1] = { ...last, to: span.to, newTo: span.newTo };
    else joined.push(span);
  }
  return joined;
}
