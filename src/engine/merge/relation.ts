import { type Hunk, isDeletion, removesWords } from './hunk.ts';
import { endsWithWords, hasWords, isBlank, startsWithWords } from './words.ts';

export type Relation = 'apart' | 'ours-covers' | 'theirs-covers' | 'same-place' | 'clash';

/** How two hunks that touch or intersect get along. */
export function relate(ours: Hunk, theirs: Hunk): Relation {
  if (covers(ours, theirs)) return 'ours-covers';
  if (covers(theirs, ours)) return 'theirs-covers';
  if (removesWords(ours) && removesWords(theirs)) {
    const shareWords = ours.core.from < theirs.core.to && theirs.core.from < ours.core.to;
    return shareWords && !(isDeletion(ours) && isDeletion(theirs)) ? 'clash' : 'apart';
  }
  if (removesWords(ours)) return landsAmong(theirs, ours) ? 'clash' : 'apart';
  if (removesWords(theirs)) return landsAmong(ours, theirs) ? 'clash' : 'apart';

  if (isDeletion(ours) && isDeletion(theirs)) return 'apart';
  const intersect = ours.from < theirs.to && theirs.from < ours.to;
  if (intersect && isBlank(ours.text + theirs.text)) return 'clash';
  return sameRange(ours, theirs) && ours.wholeLines === theirs.wholeLines ? 'same-place' : 'apart';
}

const sameRange = (a: Hunk, b: Hunk): boolean => a.from === b.from && a.to === b.to;

/** Whether applying `big` alone loses nothing of `small`. */
function covers(big: Hunk, small: Hunk): boolean {
  if (sameRange(big, small) && big.text === small.text) return true;
  const inRange = big.from <= small.from && small.to <= big.to;
  if (isBlank(small.removed + small.text)) return inRange && isSpacingOf(big, small);
  if (!removesWords(big)) return false;

  const inCore = big.core.from <= small.core.from && small.core.to <= big.core.to;
  if (isDeletion(small)) return isDeletion(big) && inCore && (big.wholeLines || !small.wholeLines || inRange);
  if (!inRange || (!hasWords(small.text) && !removesWords(small))) return false;
  // A line is repeated only by the same line, not by a longer one that ends alike.
  const [text, part] = small.wholeLines
    ? [`\n${big.text}`, `\n${small.text}`]
    : [big.text.trim(), small.text.trim()];
  if (part === '') return false;
  const atStart = small.core.from <= big.core.from && startsWithWords(text, part);
  const atEnd = small.core.to >= big.core.to && endsWithWords(text, part);
  return atStart || atEnd;
}

/** White space that was adjusted in a passage which is now gone has nothing left to apply to. */
function isSpacingOf(big: Hunk, spacing: Hunk): boolean {
  const convertsLineEnd =
    spacing.removed !== '' && spacing.removed.replace('\r', '') === spacing.text.replace('\r', '');
  if (convertsLineEnd) return true;
  if (!removesWords(big) || !isDeletion(big)) return false;
  const inside = big.core.from < spacing.from && spacing.to < big.core.to;
  return inside || (big.wholeLines && !spacing.wholeLines && spacing.from < big.to);
}

const LINE_MARKER = /^\s*(?:(?:[-*+>]|#{1,6}|\d+[.)])[ \t]+(?:\[[ xX]\][ \t]+)?)?/;
const FULL_STOP = /[.!?。！？]$/;

/** Where the words of a hunk begin. In deleted lines that is after the first one's bullet. */
export function firstWordOf(hunk: Hunk): number {
  if (!hunk.wholeLines || !isDeletion(hunk) || !removesWords(hunk)) return hunk.core.from;
  const at = hunk.from + (LINE_MARKER.exec(hunk.removed)?.[0].length ?? 0);
  return at < hunk.core.to ? at : hunk.core.from;
}

/** Whether `insertion` only makes sense together with the words that `removal` takes away. */
function landsAmong(insertion: Hunk, removal: Hunk): boolean {
  const { core } = removal;
  const inside = core.from < insertion.from && insertion.from < core.to;
  if (!removal.wholeLines || insertion.wholeLines) return inside;
  if (insertion.from < removal.from || insertion.from >= removal.to) return false;

  // Words added at either end of deleted lines can stand as a line of their own.
  if (!isDeletion(removal) || !hasWords(insertion.text)) return !isBlank(insertion.text) || inside;
  const beforeFullStop = insertion.from === core.to - 1 && FULL_STOP.test(removal.removed.trimEnd());
  return inside && insertion.from !== firstWordOf(removal) && !beforeFullStop;
}
