import { withoutAgreedWords } from './agreed-words.ts';
import { firstWhere, type Hunk, removesWords, within } from './hunk.ts';
import { uniteLines, uniteWords, withoutRecordsOf } from './insertions.ts';
import { countLineEnds, isLineStart, lineStartOf } from './lines.ts';
import { firstWordOf, type Relation, relate } from './relation.ts';

/** Hunks of theirs that were left out, and the ones of ours that stand in their place. */
export interface Clash {
  readonly ours: Hunk[];
  readonly theirs: Hunk[];
}

interface Side {
  readonly text: string;
  readonly hunks: readonly Hunk[];
}

/** Decides which hunks apply, in the order to apply them. Those in `contested` never do. */
export function reconcile(
  base: string,
  ours: Side,
  theirs: Side,
  contested: ReadonlySet<Hunk>,
): { accepted: Hunk[]; clashes: Clash[] } {
  const standing = new Map(ours.hunks.map((hunk) => [hunk, hunk]));
  const taken: Hunk[] = [];
  const rewrites = new Set<Hunk>();
  const clashes: Clash[] = [];

  const proposed = theirs.hunks.flatMap((hunk) =>
    contested.has(hunk) ? [hunk] : withoutAgreedWords(base, theirs.text, hunk, ours.hunks),
  );
  for (const hunk of proposed) {
    const near = within(ours.hunks, hunk.from, hunk.to);
    const relations = near.map((other) => relate(other, hunk));
    const those = (relation: Relation) => near.filter((_, index) => relations[index] === relation);

    const rivals = those('clash');
    if (contested.has(hunk) || rivals.length > 0) {
      if (!near.some((other) => isSameAddition(other, hunk))) addClash(clashes, rivals, hunk);
      continue;
    }
    const beside = within(ours.hunks, hunk.from - 1, hunk.to + 1);
    if (those('ours-covers').length > 0 || beside.some((other) => endsWithInsertion(base, other, hunk)))
      continue;
    const repeated = beside.filter(
      (other) => standing.get(other) === other && endsWithInsertion(base, hunk, other),
    );
    for (const covered of [...those('theirs-covers'), ...repeated]) standing.delete(covered);

    const [twin] = those('same-place');
    const text = withoutRepeats(base, ours, hunk, (other) => other !== twin && standing.has(other));
    const current = twin && standing.get(twin);
    if (twin && current) {
      const unite = hunk.wholeLines ? uniteLines : uniteWords;
      standing.set(twin, { ...current, text: unite(current.text, text) });
    } else {
      taken.push({ ...hunk, text });
      if (text === hunk.text && rewritesLines(theirs.text, hunk)) rewrites.add(hunk);
    }
  }
  // The other way round: lines that ours added, and that their diff took for the rewrite of a neighbour.
  for (const [hunk, current] of rewrites.size > 0 ? standing : []) {
    if (removesWords(hunk)) continue;
    const text = withoutRepeats(base, theirs, current, (other) => rewrites.has(other));
    if (text !== current.text) standing.set(hunk, { ...current, text });
  }

  // The sort is stable, so at one place ours comes first.
  return { accepted: [...standing.values(), ...taken].sort(inReadingOrder), clashes };
}

/** One side added words after a word, and the other added the same words while it replaced that word. */
function endsWithInsertion(base: string, replacement: Hunk, insertion: Hunk): boolean {
  const words = insertion.text.trim();
  if (!removesWords(replacement) || removesWords(insertion) || words === '' || insertion.text.includes('\n'))
    return false;
  return (
    insertion.from >= replacement.core.to &&
    /^ ?$/.test(base.slice(replacement.core.to, insertion.from)) &&
    replacement.text.trimEnd().endsWith(` ${words}`) &&
    !replacement.removed.includes(words)
  );
}

const rewritesLines = (side: string, hunk: Hunk): boolean =>
  removesWords(hunk) && isLineStart(side, hunk.newFrom) && (hunk.wholeLines || side[hunk.newTo] === '\n');

const isSameAddition = (a: Hunk, b: Hunk): boolean =>
  a.text !== '' && a.text === b.text && a.from === b.from && a.to === b.to;

function addClash(clashes: Clash[], rivals: Hunk[], hunk: Hunk): void {
  const last = clashes.at(-1);
  if (last && rivals.length > 0 && last.ours.at(-1) === rivals[0]) {
    for (const rival of rivals.slice(1)) last.ours.push(rival);
    last.theirs.push(hunk);
  } else {
    clashes.push({ ours: rivals, theirs: [hunk] });
  }
}

const MAX_BLANK_RUN = 64;

/**
 * Lines that both sides added do not always look alike to the two diffs: one may put them past a blank
 * line, or take them for the rewrite of a neighbour. This is the text of `hunk` without those.
 */
function withoutRepeats(base: string, side: Side, hunk: Hunk, counts: (other: Hunk) => boolean): string {
  if (!hunk.wholeLines || hunk.text === '') return hunk.text;
  const lead = base.slice(Math.max(0, hunk.from - MAX_BLANK_RUN), hunk.from);
  const trail = base.slice(hunk.to, hunk.to + MAX_BLANK_RUN);
  const from = hunk.from - (lead.length - lead.trimEnd().length);
  const to = hunk.to + (trail.length - trail.trimStart().length);
  const added = withNextLines(base, side.hunks, from, to, countLineEnds(hunk.text) - 1)
    .filter((other) => counts(other) && other.text !== '' && !(removesWords(other) && removesWords(hunk)))
    .map(({ newFrom, newTo }) =>
      side.text.slice(lineStartOf(side.text, newFrom), side.text.indexOf('\n', newTo - 1) + 1),
    );
  return added.length === 0 ? hunk.text : withoutRecordsOf(added.join(''), hunk.text);
}

/** The hunks in a range, and on up to `count` changed lines in a row on either side: a rewrite goes line by line. */
function withNextLines(
  base: string,
  hunks: readonly Hunk[],
  from: number,
  to: number,
  count: number,
): Hunk[] {
  let first = firstWhere(hunks, (hunk) => hunk.to >= from);
  let end = firstWhere(hunks, (hunk) => hunk.from > to);
  const adjoins = (index: number) => {
    const [before, after] = [hunks[index - 1], hunks[index]];
    return before && after && after.from - before.to === 1 && base[before.to] === '\n';
  };
  for (let left = first < end ? count : 0; left > 0; left--) {
    if (adjoins(first)) first--;
    if (adjoins(end)) end++;
  }
  return hunks.slice(first, end);
}

/** At one place, new lines come first, then new words, then what replaces the words after them. */
function inReadingOrder(a: Hunk, b: Hunk): number {
  const rank = (hunk: Hunk) => (removesWords(hunk) ? 2 : hunk.wholeLines && hunk.text !== '' ? 0 : 1);
  return firstWordOf(a) - firstWordOf(b) || rank(a) - rank(b) || a.to - b.to;
}
