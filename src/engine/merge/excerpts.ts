import { findPassage, holdsAt } from './find-passage.ts';
import { BOM, lineEndOf, withLineEnds, withoutBom } from './line-ends.ts';
import { linesOf } from './lines.ts';

/** A change to some lines of a text, with a few unchanged ones around it. Each line has its line end. */
export interface Excerpt {
  /** The number of lines above it. */
  readonly start: number;
  /** Whether it is known that no line was below it. */
  readonly isLast: boolean;
  readonly before: readonly string[];
  readonly after: readonly string[];
}

/** Whether the excerpts could have been taken from this text, line ends aside. */
export function areExcerptsOf(text: string, excerpts: readonly Excerpt[]): boolean {
  const lines = linesOf(text);
  return excerpts.every(({ start, before }) => holdsAt(lines, before, start));
}

/**
 * Makes whole texts of excerpts, for a three-way merge. What they leave out is taken from `text`, which may
 * have been edited since. None if the place of one of them can no longer be told.
 */
export function fillIn(
  text: string,
  excerpts: readonly Excerpt[],
): { before: string; after: string } | undefined {
  const lines = linesOf(withoutBom(text));
  const whole = { before: '', after: '' };
  let [cursor, drift] = [0, 0];
  for (const excerpt of excerpts) {
    if (excerpt.before.length === 0) return { before: '', after: excerpt.after.join('') };
    const found = findPassage(lines, excerpt.before, cursor, excerpt.start + drift);
    if (!found) return undefined;
    // Lines beyond what were the ends of the text are later edits, and may be the very ones it adds.
    const [from, to] = [excerpt.start === 0 ? 0 : found.from, excerpt.isLast ? lines.length : found.to];
    const above = lines.slice(cursor, from).join('');
    const end = lineEndOf(lines.slice(found.from, found.to).join(''));
    const convertTo = end === lineEndOf(excerpt.before.join('')) ? undefined : end;
    for (const side of ['before', 'after'] as const) {
      const written = excerpt.start === 0 ? withoutBom(excerpt[side].join('')) : excerpt[side].join('');
      whole[side] += above + (convertTo ? withLineEnds(written, convertTo) : written);
    }
    cursor = to;
    drift = to - excerpt.start - excerpt.before.length;
  }
  const [first] = excerpts;
  const finish = (side: 'before' | 'after') => {
    const opening = first?.start === 0 ? first[side][0] : text;
    return (opening?.startsWith(BOM) ? BOM : '') + whole[side] + lines.slice(cursor).join('');
  };
  return { before: finish('before'), after: finish('after') };
}
