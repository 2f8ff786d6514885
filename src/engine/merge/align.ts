import { diffArrays } from 'diff';
import { Budget } from './budget.ts';
import { gapsAround, isOneSided, joinSpans, type Span, shifted, sizeOf, spanOver } from './span.ts';

const MAX_EDITS = 256;
/** Repetitive input costs the exact diff its length for every edit. */
const MAX_STEPS = 8_000_000;
const MAX_DEPTH = 4;

/** Where two lists of lines or words differ, ascending. Exact for few edits, and coarser for many. */
export function align(before: readonly string[], after: readonly string[]): Span[] {
  const spans: Span[] = [];
  const budget = new Budget(2_000_000);

  const visit = (whole: Span, depth: number): void => {
    const span = trim(before, after, whole);
    if (sizeOf(span) === 0) return;
    if (isOneSided(span) || sizeOf(span) === 2 || depth > MAX_DEPTH || !budget.spend(sizeOf(span))) {
      spans.push(span);
      return;
    }
    const exact = exactSpans(before, after, span);
    if (exact) {
      spans.push(...exact);
      return;
    }
    const anchors = longestAscending(uniqueInBoth(before, after, span));
    if (anchors.length === 0) spans.push(span);
    else for (const gap of gapsAround(span, anchors)) visit(gap, depth + 1);
  };

  visit(spanOver(before, after), 0);
  return joinSpans(slideForward(before, after, spans), (a, b) => a.to === b.from);
}

function trim(before: readonly string[], after: readonly string[], span: Span): Span {
  let { from, to, newFrom, newTo } = span;
  while (from < to && newFrom < newTo && before[from] === after[newFrom]) {
    from++;
    newFrom++;
  }
  while (from < to && newFrom < newTo && before[to - 1] === after[newTo - 1]) {
    to--;
    newTo--;
  }
  return { from, to, newFrom, newTo };
}

function exactSpans(before: readonly string[], after: readonly string[], span: Span): Span[] | undefined {
  const parts = diffArrays(before.slice(span.from, span.to), after.slice(span.newFrom, span.newTo), {
    maxEditLength: Math.min(MAX_EDITS, Math.ceil(MAX_STEPS / sizeOf(span))),
  });
  if (!parts) return undefined;
  const spans: Span[] = [];
  let { from, newFrom } = span;
  for (const { added, removed, count } of parts) {
    const to = added ? from : from + count;
    const newTo = removed ? newFrom : newFrom + count;
    if (added || removed) spans.push({ from, to, newFrom, newTo });
    from = to;
    newFrom = newTo;
  }
  return joinSpans(spans, (a, b) => a.to === b.from);
}

type Pair = readonly [number, number];

function uniqueInBoth(before: readonly string[], after: readonly string[], span: Span): Pair[] {
  const newPlaces = uniquePlaces(after, span.newFrom, span.newTo);
  const pairs: Pair[] = [];
  for (const [item, at] of uniquePlaces(before, span.from, span.to)) {
    const newAt = newPlaces.get(item) ?? -1;
    if (at >= 0 && newAt >= 0) pairs.push([at, newAt]);
  }
  return pairs;
}

/** Each item's index, or -1 for one that repeats. */
export function uniquePlaces(items: readonly string[], from = 0, to = items.length): Map<string, number> {
  const places = new Map<string, number>();
  for (let at = from; at < to; at++) {
    const item = items[at] ?? '';
    places.set(item, places.has(item) ? -1 : at);
  }
  return places;
}

function longestAscending(pairs: readonly Pair[]): Pair[] {
  interface Link {
    pair: Pair;
    previous: Link | undefined;
  }
  const tails: Link[] = [];
  for (const pair of pairs) {
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((tails[middle]?.pair[1] ?? 0) < pair[1]) low = middle + 1;
      else high = middle;
    }
    tails[low] = { pair, previous: tails[low - 1] };
  }
  const chain: Pair[] = [];
  for (let link = tails.at(-1); link; link = link.previous) chain.push(link.pair);
  return chain.reverse();
}

/** Among repeats an insertion or deletion fits in several places. Both sides must pick the same one. */
function slideForward(before: readonly string[], after: readonly string[], spans: Span[]): Span[] {
  let limit = before.length;
  const slid = spans.toReversed().map((span) => {
    let by = 0;
    while (isOneSided(span) && span.to + by < limit && before[span.from + by] === after[span.newFrom + by])
      by++;
    limit = span.from + by;
    return shifted(span, by, by);
  });
  return slid.reverse();
}
