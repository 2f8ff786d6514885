import { type Content, textOf } from '../../files/content.ts';
import { mergeContent } from '../../merge/merge.ts';
import { dropsWrite } from '../../merge/stale-save.ts';
import { wordsOf } from '../../merge/words.ts';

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

/** Whether `theirs` adds words to `base`, and `ours` has them all. A step back to an older version does not. */
export function hasAdditionsOf(ours: Content, base: Content, theirs: Content): boolean {
  const [held, before, after] = [ours, base, theirs].map(
    ({ bytes }) => new Set(wordsOf(textOf(bytes) ?? '')),
  );
  const added = [...(after ?? [])].filter((word) => !before?.has(word));
  return added.length > 0 && added.every((word) => held?.has(word));
}
