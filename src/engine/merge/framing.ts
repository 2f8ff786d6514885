import { BOM, type LineEnd, lineEndOf, withLineEnds, withoutBom } from './line-ends.ts';
import { linesOf } from './lines.ts';

export interface Unframed {
  readonly base: string;
  readonly ours: string;
  readonly theirs: string;
  /** Gives a merged text the byte order mark and the last line end that it should have. */
  frame(text: string): string;
}

/**
 * The byte order mark, the kind of line end and the last line end belong to the whole file, and merge
 * apart from its content. The texts returned have no mark, and every line of them is ended.
 */
export function unframe(base: string, ours: string, theirs: string): Unframed {
  const pick = (has: (text: string) => boolean): boolean =>
    has(ours) === has(base) ? has(theirs) : has(ours);
  const mark = pick((text) => text.startsWith(BOM)) ? BOM : '';
  const [was, a, b] = [withoutBom(base), withoutBom(ours), withoutBom(theirs)];

  // An empty text has no last line, and so no say.
  const [wasOpen, ourOpen, theirOpen] = [was, a, b].map((text) =>
    text === '' ? undefined : !text.endsWith('\n'),
  );
  const bothNew = wasOpen === undefined && ourOpen !== undefined && theirOpen !== undefined;
  const open = bothNew
    ? ourOpen && theirOpen
    : (ourOpen ?? wasOpen) === wasOpen
      ? (theirOpen ?? wasOpen)
      : ourOpen;

  const converted = conversion(was, a) ?? conversion(was, b);
  const end = converted ?? lineEndOf(was) ?? lineEndOf(a) ?? lineEndOf(b) ?? '\n';
  const prepare = (text: string): string => {
    const uniform = converted ? withLineEnds(text, converted) : text;
    return uniform === '' || uniform.endsWith('\n') ? uniform : uniform + end;
  };
  return {
    base: prepare(was),
    ours: prepare(a),
    theirs: prepare(b),
    frame: (text) => mark + (open ? withoutLastLineEnd(text) : text),
  };
}

const withoutLastLineEnd = (text: string): string =>
  text.endsWith('\n') ? text.slice(0, text.endsWith('\r\n') ? -2 : -1) : text;

/** The line end that `side` gave to the whole file, if it changed that of any line. */
function conversion(base: string, side: string): LineEnd | undefined {
  const end = soleLineEnd(side);
  if (!end || !base.includes('\n')) return undefined;
  const was = soleLineEnd(base);
  if (was) return was === end ? undefined : end;
  // Deleting the one odd line of a file is not a conversion.
  const [old, kept] = [new Set(linesOf(base)), new Set(linesOf(side))];
  for (const line of old) {
    const changed = withLineEnds(line, end);
    if (!old.has(changed) && kept.has(changed)) return end;
  }
  return withLineEnds(base, end) === side ? end : undefined;
}

function soleLineEnd(text: string): LineEnd | undefined {
  if (!text.includes('\r\n')) return text.includes('\n') ? '\n' : undefined;
  return /(?<!\r)\n/.test(text) ? undefined : '\r\n';
}
