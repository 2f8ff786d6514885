import { type Document, readDocument } from '../documents/document.ts';
import { type FieldEdit, patchFields } from '../documents/patch.ts';
import { sameValue } from '../documents/values.ts';
import { CrewfoldError } from '../errors.ts';
import { commentsOf } from './comments.ts';
import { countLineEnds } from './lines.ts';
import type { Merged, Overlap } from './overlap.ts';
import { mergeProse } from './prose.ts';
import { fieldEdits, mergeValues } from './values.ts';
import { wordsOf } from './words.ts';

type Format = 'markdown' | 'json';

export const isReadable = (document: Document): boolean =>
  !document.problems.some((problem) => problem.severity === 'error');

/**
 * Merges three readable frontmatter blocks or JSON objects. The values are decided field by field. The
 * layout and the comments come from a merge of the texts, which is then patched to hold those values.
 */
export function mergeFields(format: Format, base: string, ours: string, theirs: string): Merged {
  if (ours === base) return { text: theirs, overlaps: [] };
  if (theirs === base || theirs === ours) return { text: ours, overlaps: [] };

  const [was, a, b] = [readDocument(base, format), readDocument(ours, format), readDocument(theirs, format)];
  const { fields, clashes, contested } = mergeValues(was.fields, a.fields, b.fields);
  const knownProblems = new Set([...a.problems, ...b.problems].map((problem) => problem.code));
  const strict = format === 'json' && isStrictJson(ours) && isStrictJson(theirs);

  const withValues = (layout: string): string | undefined => {
    const draft = readDocument(layout, format);
    if (!isReadable(draft) || draft.body !== '') return undefined;
    const text = tryPatch(layout, format, fieldEdits(draft.fields, fields));
    if (text === undefined || (strict && !isStrictJson(text))) return undefined;
    const result = text === layout ? draft : readDocument(text, format);
    const sound = result.problems.every(({ code }) => knownProblems.has(code));
    return sound && sameValue(result.fields, fields) ? text : undefined;
  };

  // Without their half of what both changed, the texts cannot give one key twice.
  const layout = mergeProse(base, ours, tryPatch(theirs, format, contested) ?? theirs);
  const text = withValues(layout.text) ?? withValues(ours);
  if (text === undefined) return keepOurs(ours, theirs);

  const { lineOf } = readDocument(text, format);
  const overlaps: Overlap[] = clashes.map((clash) => ({
    line: lineOf(clash.key),
    ours: show(clash.ours),
    theirs: show(clash.theirs),
    field: clash.key.join('.'),
  }));
  return { text, overlaps: [...overlaps, ...commentOverlaps(format, base, ours, theirs, text)] };
}

/** For when no merge can be trusted: nothing of theirs is taken, and all of it is shown. */
export function keepOurs(ours: string, theirs: string): Merged {
  return { text: ours, overlaps: [{ line: 1, ours: ours.trimEnd(), theirs: theirs.trimEnd() }] };
}

function tryPatch(text: string, format: Format, edits: readonly FieldEdit[]): string | undefined {
  try {
    return edits.length === 0 ? text : patchFields(text, format, edits);
  } catch (error) {
    if (error instanceof CrewfoldError) return undefined;
    throw error;
  }
}

function isStrictJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const show = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

/** Comments that both sides changed, and new words in comments that found no place in the result. */
function commentOverlaps(
  format: Format,
  base: string,
  ours: string,
  theirs: string,
  result: string,
): Overlap[] {
  const listed = (text: string) =>
    commentsOf(text, format)
      .map((comment) => `${comment}\n`)
      .join('');
  const [was, a, b, kept] = [listed(base), listed(ours), listed(theirs), listed(result)];
  if (a === was && b === was) return [];

  const lineOf = (passage: string) =>
    countLineEnds(result.slice(0, Math.max(0, result.indexOf(passage)))) + 1;
  const overlaps = mergeProse(was, a, b).overlaps.map((overlap) => ({
    ...overlap,
    line: lineOf(overlap.ours),
  }));
  const shown = new Set(wordsOf([was, kept, ...overlaps.flatMap((o) => [o.ours, o.theirs])].join('\n')));
  const lost = (comments: string) =>
    comments
      .split('\n')
      .filter((comment) => wordsOf(comment).some((word) => !shown.has(word)))
      .join('\n');
  // Whoever typed it, what is not in the result is reported as the side that gave way.
  const missing = lost(a + b);
  return missing === '' ? overlaps : [...overlaps, { line: 1, ours: '', theirs: missing }];
}
