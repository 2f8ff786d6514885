import { type Hunk, removesWords } from './hunk.ts';
import { repeatedLines, uniteLines, uniteWords } from './insertions.ts';
import { firstWordOf, relate } from './relation.ts';

/** Hunks of theirs that were left out, and the ones of ours that stand in their place. */
export interface Clash {
  readonly ours: Hunk[];
  readonly theirs: Hunk[];
}

/** Decides which hunks apply, in the order to apply them. Those in `contested` never do. */
export function reconcile(
  ours: readonly Hunk[],
  theirs: readonly Hunk[],
  contested: ReadonlySet<Hunk>,
): { accepted: Hunk[]; clashes: Clash[] } {
  const standing = new Map(ours.map((hunk) => [hunk, hunk]));
  const taken: Hunk[] = [];
  const clashes: Clash[] = [];

  let first = 0;
  for (const hunk of theirs) {
    while ((ours[first]?.to ?? Infinity) < hunk.from) first++;
    let end = first;
    while ((ours[end]?.from ?? Infinity) <= hunk.to) end++;
    const near = ours.slice(first, end).map((other) => ({ other, relation: relate(other, hunk) }));
    const those = (relation: string) => near.filter((n) => n.relation === relation).map((n) => n.other);

    const rivals = those('clash');
    if (contested.has(hunk) || rivals.length > 0) {
      if (!near.some(({ other }) => isSameAddition(other, hunk))) addClash(clashes, rivals, hunk);
      continue;
    }
    if (those('ours-covers').length > 0) continue;
    for (const covered of those('theirs-covers')) standing.delete(covered);

    const [twin] = those('same-place');
    const current = twin && standing.get(twin);
    if (twin && current) {
      const unite = hunk.wholeLines ? uniteLines : uniteWords;
      standing.set(twin, { ...current, text: unite(current.text, hunk.text) });
      continue;
    }
    let { text } = hunk;
    for (const other of those('apart')) text = withoutRepeat(other, { ...hunk, text });
    taken.push(text === hunk.text ? hunk : { ...hunk, text });
  }

  // The sort is stable, so at one place ours comes first.
  return { accepted: [...standing.values(), ...taken].sort(inReadingOrder), clashes };
}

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

/** Lines that both sides added may be, on one side, part of a rewrite of the neighbouring lines. */
function withoutRepeat(ours: Hunk, theirs: Hunk): string {
  const { text } = theirs;
  if (!ours.wholeLines || !theirs.wholeLines || (removesWords(ours) && removesWords(theirs))) return text;
  if (ours.to === theirs.from) return text.slice(repeatedLines(ours.text, text));
  return theirs.to === ours.from ? text.slice(0, text.length - repeatedLines(text, ours.text)) : text;
}

/** At one place, new lines come first, then new words, then what replaces the words after them. */
function inReadingOrder(a: Hunk, b: Hunk): number {
  const rank = (hunk: Hunk) => (removesWords(hunk) ? 2 : hunk.wholeLines && hunk.text !== '' ? 0 : 1);
  return firstWordOf(a) - firstWordOf(b) || rank(a) - rank(b) || a.to - b.to;
}
