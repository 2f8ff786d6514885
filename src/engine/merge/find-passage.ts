import { wordsOf } from './words.ts';

/** Two lines that share less of their words are different lines. */
const MIN_LIKENESS = 0.3;
/** So much of a passage must be left for it to count as found. */
const MIN_SHARE = 1 / 3;
const WORDLESS_WEIGHT = 0.1;
const COST_OF_NEW_LINE = 0.1;
const MAX_COMPARISONS = 5_000_000;
const ROUNDING = 1e-9;

interface Line {
  readonly text: string;
  readonly words: ReadonlySet<string>;
}

interface Match {
  readonly score: number;
  readonly from: number;
  readonly to: number;
}

/** Line ends, trailing space and a byte order mark, which `trim` takes for space, do not count. */
export const holdsAt = (lines: readonly string[], passage: readonly string[], at: number): boolean =>
  passage.every((line, index) => lines[at + index]?.trim() === line.trim());

/**
 * The lines, at or after `first`, that a passage has become through later edits: a local alignment of lines
 * by their words. None if too little of it is left, or if two places are equally like it.
 */
export function findPassage(
  lines: readonly string[],
  passage: readonly string[],
  first: number,
  expected: number,
): { from: number; to: number } | undefined {
  if (expected >= first && holdsAt(lines, passage, expected))
    return { from: expected, to: expected + passage.length };
  if (passage.length * (lines.length - first) > MAX_COMPARISONS) return undefined;

  const sought = passage.map(lineOf);
  const found: Match[] = [];
  // For each start of the passage, its best match with the lines read so far.
  let row: (Match | undefined)[] = [];
  for (let at = first; at < lines.length; at++) {
    const [line, above] = [lineOf(lines[at] ?? ''), row];
    row = [];
    for (const [index, wanted] of sought.entries()) {
      const [earlier, skipping, gain] = [above[index - 1], above[index], likeness(wanted, line)];
      const paired = { score: (earlier?.score ?? 0) + gain, from: earlier?.from ?? at, to: at + 1 };
      row.push(
        bestOf([
          gain > 0 ? paired : undefined,
          row[index - 1],
          skipping && { ...skipping, score: skipping.score - COST_OF_NEW_LINE },
        ]),
      );
    }
    const match = row.at(-1);
    if (match?.to === at + 1) found.push(match);
  }

  const best = bestOf(found);
  const full = sought.reduce((sum, line) => sum + likeness(line, line), 0);
  if (!best || best.score < full * MIN_SHARE) return undefined;
  return found.some((match) => match.from !== best.from && match.score > best.score - ROUNDING)
    ? undefined
    : best;
}

const lineOf = (text: string): Line => ({ text: text.trim(), words: new Set(wordsOf(text)) });

function likeness(a: Line, b: Line): number {
  if (a.words.size === 0) return a.text === b.text ? WORDLESS_WEIGHT : 0;
  let shared = 0;
  for (const word of a.words) if (b.words.has(word)) shared++;
  const share = (2 * shared) / (a.words.size + b.words.size);
  return share < MIN_LIKENESS ? 0 : share;
}

function bestOf(matches: readonly (Match | undefined)[]): Match | undefined {
  let best: Match | undefined;
  for (const match of matches) if (match && match.score > (best?.score ?? 0)) best = match;
  return best;
}
