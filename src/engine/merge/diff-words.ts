import { align } from './align.ts';
import type { Budget } from './budget.ts';
import { gapsAround, joinSpans, type Span, shifted, sizeOf, spanOver } from './span.ts';
import { textSpans } from './text-spans.ts';
import { hasWords, type Token, tokensOf } from './words.ts';

/** Longer passages are first cut down to the parts that differ, which needs no tokens. */
const MAX_TOKENIZED = 32_768;

/** Where two passages differ, in UTF-16 units. Every span covers whole words, or only white space. */
export function diffWords(before: string, after: string, budget: Budget): Span[] {
  const whole = spanOver(before, after);
  const regions = sizeOf(whole) > MAX_TOKENIZED ? roughRegions(before, after) : [whole];
  return regions.flatMap((region) => {
    if (!budget.spend(sizeOf(region))) return [region];
    return tokenSpans(before.slice(region.from, region.to), after.slice(region.newFrom, region.newTo)).map(
      (span) => shifted(span, region.from, region.newFrom),
    );
  });
}

const CONTEXT = 256;

function roughRegions(before: string, after: string): Span[] {
  const apart = joinSpans(textSpans(before, after, 2048), (a, b) => b.from - a.to <= 2 * CONTEXT);
  return apart.map(({ from, to, newFrom, newTo }) => {
    const lead = before.slice(Math.max(0, from - CONTEXT), from);
    const trail = before.slice(to, to + CONTEXT);
    // The outermost token may be cut in half, so the context stops short of it.
    const head = from <= CONTEXT ? from : lead.length - endOf(tokensOf(lead)[0]);
    const tail = trail.length < CONTEXT ? trail.length : (tokensOf(trail).at(-1)?.at ?? 0);
    return { from: from - head, to: to + tail, newFrom: newFrom - head, newTo: newTo + tail };
  });
}

const endOf = (token: Token | undefined): number => (token ? token.at + token.text.length : 0);

function tokenSpans(before: string, after: string): Span[] {
  const [old, fresh] = [tokensOf(before), tokensOf(after)];
  const changed = alignWordsFirst(
    old.map((token) => token.text),
    fresh.map((token) => token.text),
  );
  const spans: Span[] = [];
  // Every stretch between two kept tokens is compared, since white space may have changed alone.
  for (let [i, j, next] = [0, 0, 0]; i <= old.length; i++, j++) {
    const [from, newFrom] = [endOf(old[i - 1]), endOf(fresh[j - 1])];
    const skip = changed[next];
    if (skip?.from === i) [i, j, next] = [skip.to, skip.newTo, next + 1];
    const [to, newTo] = [old[i]?.at ?? before.length, fresh[j]?.at ?? after.length];
    const [a, b] = [before.slice(from, to), after.slice(newFrom, newTo)];
    if (a !== b) spans.push(shifted(withoutSharedSpace(a, b), from, newFrom));
  }
  return spans;
}

/** Bullets and full stops are everywhere, and must never be matched at the cost of a word. */
function alignWordsFirst(old: readonly string[], fresh: readonly string[]): Span[] {
  const placesOfWords = (tokens: readonly string[]) =>
    [...tokens.keys()].filter((at) => hasWords(tokens[at] ?? ''));
  const [places, newPlaces] = [placesOfWords(old), placesOfWords(fresh)];
  const changed = align(old.filter(hasWords), fresh.filter(hasWords));
  const kept: [number, number][] = [];
  for (let [i, j, next] = [0, 0, 0]; i < places.length; i++, j++) {
    const skip = changed[next];
    if (skip?.from === i) [i, j, next] = [skip.to, skip.newTo, next + 1];
    const [at, newAt] = [places[i], newPlaces[j]];
    if (at !== undefined && newAt !== undefined) kept.push([at, newAt]);
  }
  return gapsAround(spanOver(old, fresh), kept)
    .filter((gap) => sizeOf(gap) > 0)
    .flatMap(({ from, to, newFrom, newTo }) =>
      align(old.slice(from, to), fresh.slice(newFrom, newTo)).map((span) => shifted(span, from, newFrom)),
    );
}

function withoutSharedSpace(a: string, b: string): Span {
  const most = Math.min(a.length, b.length);
  let head = 0;
  while (head < most && a[head] === b[head] && /\s/.test(a.charAt(head))) head++;
  if (a[head - 1] === '\r') head--;
  let tail = 0;
  while (tail < most - head && a.at(-1 - tail) === b.at(-1 - tail) && /\s/.test(a.at(-1 - tail) ?? ''))
    tail++;
  if (tail > 0 && a.at(-tail) === '\n' && (a.at(-1 - tail) === '\r' || b.at(-1 - tail) === '\r')) tail--;
  return { from: head, to: a.length - tail, newFrom: head, newTo: b.length - tail };
}
