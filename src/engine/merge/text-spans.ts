import { Budget } from './budget.ts';
import { type Span, sizeOf, spanOver } from './span.ts';

const PROBE_LENGTHS = [64, 12];
const PROBE_PLACES = [0.5, 0.25, 0.75];

/**
 * Where two strings differ, in UTF-16 units, ascending. It never looks at single words or lines: it cuts
 * the strings at passages that both have, using only the runtime's own comparing and searching. Spans up
 * to `smallEnough` are not cut further.
 */
export function textSpans(before: string, after: string, smallEnough = 0): Span[] {
  const spans: Span[] = [];
  const budget = new Budget(4_000_000 + 16 * (before.length + after.length));
  const pending = [spanOver(before, after)];
  // Breadth first, so that the budget goes to the largest spans.
  for (const whole of pending) {
    const span = trim(before, after, whole);
    if (sizeOf(span) === 0) continue;
    const cut = sizeOf(span) > smallEnough ? findCut(before, after, span, budget) : undefined;
    if (!cut) spans.push(span);
    else
      pending.push({ ...span, to: cut.at, newTo: cut.newAt }, { ...span, from: cut.at, newFrom: cut.newAt });
  }
  return spans.sort((a, b) => a.from - b.from || a.newFrom - b.newFrom);
}

export function commonPrefixLength(a: string, b: string): number {
  return longest(Math.min(a.length, b.length), (from, to) => a.slice(from, to) === b.slice(from, to));
}

export function commonSuffixLength(a: string, b: string): number {
  return longest(
    Math.min(a.length, b.length),
    (from, to) => a.slice(a.length - to, a.length - from) === b.slice(b.length - to, b.length - from),
  );
}

/** Comparing slices runs at the speed of `memcmp`, many times that of a loop over characters. */
function longest(most: number, same: (from: number, to: number) => boolean): number {
  let length = 0;
  for (let step = Math.min(most, 65_536); step > 0; ) {
    if (length + step <= most && same(length, length + step)) length += step;
    else step >>= 1;
  }
  return length;
}

function trim(before: string, after: string, span: Span): Span {
  const [a, b] = [before.slice(span.from, span.to), after.slice(span.newFrom, span.newTo)];
  const head = commonPrefixLength(a, b);
  const tail = commonSuffixLength(a.slice(head), b.slice(head));
  return {
    from: span.from + head,
    to: span.to - tail,
    newFrom: span.newFrom + head,
    newTo: span.newTo - tail,
  };
}

/** The middle of a passage that both sides of the span have. */
function findCut(before: string, after: string, span: Span, budget: Budget) {
  const [a, b] = [before.slice(span.from, span.to), after.slice(span.newFrom, span.newTo)];
  for (const length of PROBE_LENGTHS) {
    if (Math.min(a.length, b.length) <= length) continue;
    for (const place of PROBE_PLACES) {
      if (!budget.spend(b.length)) return undefined;
      const at = Math.floor((a.length - length) * place);
      const newAt = bestMatch(a, b, at, length, Math.floor((b.length - length) * place));
      if (newAt !== undefined)
        return { at: span.from + at + length / 2, newAt: span.newFrom + newAt + length / 2 };
    }
  }
  return undefined;
}

/** Repetitive text has the probe in many places. The true one agrees furthest in both directions. */
function bestMatch(a: string, b: string, at: number, length: number, expected: number): number | undefined {
  const probe = a.slice(at, at + length);
  let best: number | undefined;
  let bestReach = -1;
  for (const place of placesNear(b, probe, expected)) {
    const reach =
      commonPrefixLength(a.slice(at), b.slice(place)) + commonSuffixLength(a.slice(0, at), b.slice(0, place));
    if (reach > bestReach) [best, bestReach] = [place, reach];
  }
  return best;
}

const NEIGHBOURS = 3;
/** `lastIndexOf` is much slower than `indexOf`, so it looks only this far back. */
const LOOK_BACK = 4096;

function placesNear(text: string, probe: string, expected: number): number[] {
  const places: number[] = [];
  for (let at = expected - 1; places.length < NEIGHBOURS; ) {
    const from = places.length === 0 ? expected : at + 1;
    at = (places.length === 0 ? text : text.slice(0, from + LOOK_BACK)).indexOf(probe, from);
    if (at < 0) break;
    places.push(at);
  }
  const ahead = places.length;
  const start = Math.max(0, expected - LOOK_BACK);
  const behind = text.slice(start, expected + probe.length - 1);
  for (let at = behind.length; at > 0 && places.length < ahead + NEIGHBOURS; ) {
    at = behind.lastIndexOf(probe, at - 1);
    if (at >= 0) places.push(start + at);
  }
  if (places.length > 0) return places;
  const far = text.slice(0, start + probe.length).indexOf(probe);
  return far < 0 ? [] : [far];
}
