import { applyHunks } from './apply-hunks.ts';
import { diffLines, Lines } from './diff-lines.ts';
import { contestedByMoves } from './moves.ts';
import type { Merged, Overlap } from './overlap.ts';
import { passageOf } from './passages.ts';
import { type Clash, reconcile } from './reconcile.ts';

/** More overlaps than anyone would read one by one are reported as one. */
const MAX_OVERLAPS = 100;

/** Merges by whole words. Each text is empty or ends with a line end. */
export function mergeProse(base: string, ours: string, theirs: string): Merged {
  if (ours === base) return { text: theirs, overlaps: [] };
  if (theirs === base || theirs === ours) return { text: ours, overlaps: [] };

  const baseLines = new Lines(base);
  const sideOf = (text: string) => {
    const lines = new Lines(text);
    const blocks = diffLines(baseLines, lines);
    return { text, lines, blocks, hunks: blocks.flatMap((block) => block.hunks) };
  };
  const [a, b] = [sideOf(ours), sideOf(theirs)];
  const { accepted, clashes } = reconcile(base, a, b, contestedByMoves(baseLines, a, b));

  const ranges = clashes.map(rangeOf).sort((x, y) => x.from - y.from);
  const rest = ranges.splice(MAX_OVERLAPS - 1);
  if (rest.length > 0) ranges.push(cover(rest));
  const { text, lines } = applyHunks(
    base,
    accepted,
    ranges.map((range) => range.from),
  );
  const overlaps = ranges.map(({ from, to }, index) => ({
    line: lines[index] ?? 1,
    ours: passageOf(base, ours, a.hunks, from, to),
    theirs: passageOf(base, theirs, b.hunks, from, to),
  }));
  return { text, overlaps: overlaps.filter((overlap, index) => !isRepeat(overlap, overlaps[index - 1])) };
}

interface Range {
  readonly from: number;
  readonly to: number;
}

const rangeOf = (clash: Clash): Range => cover([...clash.ours, ...clash.theirs]);

const cover = (ranges: readonly Range[]): Range =>
  ranges.reduce((a, b) => ({ from: Math.min(a.from, b.from), to: Math.max(a.to, b.to) }));

/** Two overlaps on one short line show the same passages. */
const isRepeat = (a: Overlap, b: Overlap | undefined): boolean =>
  a.line === b?.line && a.ours === b.ours && a.theirs === b.theirs;
