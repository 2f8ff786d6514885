import { align } from './align.ts';
import { Budget } from './budget.ts';
import { diffWords } from './diff-words.ts';
import { type Hunk, hunkOf } from './hunk.ts';
import { linesOf } from './lines.ts';
import { pairLines } from './pair-lines.ts';
import { gapsAround, isOneSided, joinSpans, type Span, shifted, sizeOf, spanOver } from './span.ts';
import { hasWords, isBlank, wordsOf } from './words.ts';

/** A run of changed lines, counted in lines, with the edits inside it. */
export interface Block extends Span {
  readonly hunks: readonly Hunk[];
}

export class Lines {
  readonly text: string;
  readonly all: readonly string[];
  readonly #starts: Uint32Array;

  constructor(text: string) {
    this.text = text;
    this.all = linesOf(text);
    this.#starts = new Uint32Array(this.all.length + 1);
    for (let line = 0; line < this.all.length; line++) {
      this.#starts[line + 1] = this.startOf(line) + (this.all[line]?.length ?? 0);
    }
  }

  startOf(line: number): number {
    return this.#starts[line] ?? this.text.length;
  }
}

/** Characters that one diff may split into words. Blocks beyond that are replaced whole. */
const WORD_BUDGET = 600_000;
const MAX_PAIRINGS = 2500;
const MAX_PAIRED_LENGTH = 65_536;
const MAX_CHANCE_WORDS = 2;

/** Finds the changed lines first, and then the changed words inside them. */
export function diffLines(base: Lines, side: Lines): Block[] {
  const budget = new Budget(WORD_BUDGET);

  const inText = (lines: Span): Span => ({
    from: base.startOf(lines.from),
    to: base.startOf(lines.to),
    newFrom: side.startOf(lines.newFrom),
    newTo: side.startOf(lines.newTo),
  });
  const sidesOf = (lines: Span) =>
    [base.all.slice(lines.from, lines.to), side.all.slice(lines.newFrom, lines.newTo)] as const;

  const byWords = (lines: Span): Span[] => {
    const { from, to, newFrom, newTo } = inText(lines);
    const spans = diffWords(base.text.slice(from, to), side.text.slice(newFrom, newTo), budget);
    return spans.map((span) => shifted(span, from, newFrom));
  };
  const oneLine = (from: number, newFrom: number) =>
    byWords({ from, to: from + 1, newFrom, newTo: newFrom + 1 });

  /** Lines that share no word: as many new as old ones are rewordings, and others a replacement. */
  const unrelated = (lines: Span): Span[] => {
    const [old, fresh] = sidesOf(lines);
    const lineForLine = old.length === fresh.length && ![...old, ...fresh].some(isBlank);
    return lineForLine ? old.flatMap((_, i) => oneLine(lines.from + i, lines.newFrom + i)) : [inText(lines)];
  };

  const byPairs = (lines: Span): Span[] => {
    const [old, fresh] = sidesOf(lines);
    const pairs = pairLines(old, fresh);
    return gapsAround(spanOver(old, fresh), pairs).flatMap((inBlock, index) => {
      const gap = shifted(inBlock, lines.from, lines.newFrom);
      const rest = align(...sidesOf(gap)).flatMap((span) => unrelated(shifted(span, gap.from, gap.newFrom)));
      return index < pairs.length ? [...rest, ...oneLine(gap.to, gap.newTo)] : rest;
    });
  };

  const changedText = (span: Span): string =>
    base.text.slice(span.from, span.to) + side.text.slice(span.newFrom, span.newTo);
  const wordsRemoved = (spans: readonly Span[]): number =>
    spans.reduce((sum, span) => sum + wordsOf(base.text.slice(span.from, span.to)).length, 0);

  const refine = (lines: Span): Span[] => {
    if (isOneSided(lines)) return [inText(lines)];
    if (sizeOf(lines) === 2) return unrelated(lines);
    const acrossLines = byWords(lines);
    const length = sizeOf(inText(lines));
    const pairings = (lines.to - lines.from) * (lines.newTo - lines.newFrom);
    if (pairings > MAX_PAIRINGS || length > MAX_PAIRED_LENGTH || !budget.spend(length)) return acrossLines;
    // Pairing keeps an edit on its own line, but where lines were split, joined or wrapped anew it takes
    // words for deleted that only changed line. A word that matches by chance adds an edit instead.
    const paired = byPairs(lines);
    const wordEdits = acrossLines.filter((span) => hasWords(changedText(span))).length;
    const saved = wordsRemoved(paired) - wordsRemoved(acrossLines);
    const rewrapped = saved > MAX_CHANCE_WORDS || (saved > 0 && wordEdits <= paired.length);
    return rewrapped ? acrossLines : paired;
  };

  // Blank lines match by accident, and would part a changed line from what it became.
  const blocks = joinSpans(
    align(base.all, side.all),
    (a, b) => b.from - a.to <= 2 && !hasWords(base.all.slice(a.to, b.from).join('')),
  );
  return blocks.map((lines) => ({
    ...lines,
    hunks: refine(lines).map((span) => hunkOf(base.text, side.text, span)),
  }));
}
