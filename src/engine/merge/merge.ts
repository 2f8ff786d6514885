import { formatOf } from '../documents/document.ts';
import { type Content, contentOf, textOf } from '../files/content.ts';
import { mergeJson, mergeJsonLines, mergeMarkdown } from './documents.ts';
import { unframe } from './framing.ts';
import type { Merged, Overlap } from './overlap.ts';
import { mergeProse } from './prose.ts';
import { startsWithWords } from './words.ts';

export type { Merged, Overlap };

const MERGERS = { markdown: mergeMarkdown, json: mergeJson, jsonl: mergeJsonLines, text: mergeProse };

/**
 * Merges two edited versions of `base`, by the rules for the kind of file that `path` names. Where edits
 * overlap, ours stays and the overlap is reported; the rest of theirs still merges. So every word that
 * either side typed is in the text or in an overlap. The result depends on the arguments alone.
 */
export function mergeText(path: string, base: string, ours: string, theirs: string): Merged {
  if (ours === base) return { text: theirs, overlaps: [] };
  if (theirs === base || theirs === ours) return { text: ours, overlaps: [] };

  const format = formatOf(path) ?? 'text';
  const texts = unframe(base, typedOn(base, ours, theirs), typedOn(base, theirs, ours));
  const { text, overlaps } = MERGERS[format](texts.base, texts.ours, texts.theirs);
  return { text: texts.frame(text), overlaps };
}

/** An appended line with no line end is unfinished. If the other side typed on from it, it is one line. */
function typedOn(base: string, side: string, other: string): string {
  const unfinished = !side.endsWith('\n') && side.length > base.length && side.startsWith(base);
  return unfinished && startsWithWords(other, side) ? other : side;
}

/** `mergeText` for bytes. With no base both sides made the file. What is not text is taken whole. */
export function mergeContent(
  path: string,
  base: Content | undefined,
  ours: Content,
  theirs: Content,
): { content: Content; overlaps: Overlap[] } {
  const was = base ?? contentOf('');
  const executable = ours.executable === was.executable ? theirs.executable : ours.executable;
  const take = (side: Content, overlaps: Overlap[] = []) => ({
    content: side.executable === executable ? side : { ...side, executable },
    overlaps,
  });
  if (theirs.hash === was.hash || theirs.hash === ours.hash) return take(ours);
  if (ours.hash === was.hash) return take(theirs);

  const [from, a, b] = [textOf(was.bytes), textOf(ours.bytes), textOf(theirs.bytes)];
  if (from === undefined || a === undefined || b === undefined) {
    return take(ours, [{ line: 1, ours: a ?? describe(ours), theirs: b ?? describe(theirs) }]);
  }
  const { text, overlaps } = mergeText(path, from, a, b);
  return text === a ? take(ours, overlaps) : { content: contentOf(text, executable), overlaps };
}

const describe = ({ bytes, hash }: Content): string =>
  `(${bytes.length} bytes, version ${hash.slice(0, 10)})`;
