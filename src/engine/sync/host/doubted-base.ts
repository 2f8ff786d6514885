import { type Content, textOf } from '../../files/content.ts';
import { mergeContent } from '../../merge/merge.ts';
import { dropsWrite } from '../../merge/stale-save.ts';

/**
 * What to merge from when the host's history lacks a replica's `base`, but holds the `committed` version before it.
 * Not every version is committed, so the host's file says whether it has passed through `base`. If it has only a part
 * of that, the commit could double words and `base` could lose them, so there is none.
 */
export function baseSince(
  path: string,
  committed: Content,
  base: Content,
  ours: Content,
): Content | undefined {
  if (ours.hash === committed.hash) return committed;
  const { content, overlaps } = mergeContent(path, committed, ours, base);
  if (content.hash === ours.hash && overlaps.length === 0) return base;
  const [earlier, written, held] = [committed, base, ours].map(({ bytes }) => textOf(bytes));
  if (earlier === undefined || written === undefined || held === undefined) return undefined;
  return dropsWrite(earlier, written, held) ? committed : undefined;
}
