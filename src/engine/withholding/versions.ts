import type { Author } from '../changes/change.ts';
import { type Combined, combine, combineWithoutBase } from '../changes/combine.ts';
import { type Content, sameVersion } from '../files/content.ts';
import { mergeContent } from '../merge/merge.ts';
import type { Hold } from './hold.ts';

export const hasDiverged = ({ base, shared }: Hold): boolean => !sameVersion(base, shared);

/** A version made here, with what has happened to the shared one meanwhile. An edit beats a delete. */
export function reunited(path: string, hold: Hold, own: Content, author: Author): Combined {
  const { base, shared } = hold;
  if (!shared || !hasDiverged(hold)) return { content: own, notes: new Map() };
  const loser = { content: shared, author };
  return base ? combine(path, base, own, loser) : combineWithoutBase(path, own, loser);
}

/** The hold with one edit of the withheld version made to its other two as well, if it stands clear of the rest. */
export function withEdit(path: string, hold: Hold, before: Content, after: Content): Hold | undefined {
  const [base, shared] = [hold.base, hold.shared].map(
    (side) => side && mergeContent(path, before, side, after),
  );
  if (!base || !shared || base.overlaps.length + shared.overlaps.length > 0) return undefined;
  return { ...hold, base: base.content, shared: shared.content };
}
