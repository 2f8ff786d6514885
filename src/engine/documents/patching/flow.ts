import { lineEnd, lineStart } from '../lines.ts';
import { insertion, removal, type Splice } from '../splice.ts';
import type { Entry } from '../tree.ts';
import type { Addition, Plan } from './plan.ts';

/** Adds and removes entries between brackets, in JSON or YAML, keeping the layout and the comments. */
export function spliceFlow(
  text: string,
  entries: readonly Entry[],
  { kept, removed }: Plan,
  /** `indent` is undefined where the entries share a line. */
  write: (addition: Addition, beside: Entry, indent: string | undefined) => string,
  /** No space after a comma, where a single entry sets no example. */
  compact = false,
): Splice[] {
  const second = entries[1];
  const last = entries.at(-1);
  const lastKept = kept.at(-1);
  if (!last || !lastKept) return [];
  const trailingComma = commaAfter(text, last) !== undefined;
  const tight = second ? text[second.start - 1] === ',' : compact;
  const splices = removed.map((entry) => removeEntry(text, entry, entry.start > lastKept.entry.start));

  for (const { entry, before, after } of kept) {
    const isLast = entry === lastKept.entry;
    if (!isLast && before.length + after.length === 0) continue;
    const indent = ownIndent(text, entry);
    const gap = indent === undefined ? (tight ? '' : ' ') : `\n${indent}`;
    const comma = commaAfter(text, entry);
    const endsWithComma = !isLast || trailingComma;

    splices.push(
      insertion(entry.start, before.map((item) => `${write(item, entry, indent)},${gap}`).join('')),
    );
    if (after.length === 0) {
      if (comma !== undefined && !endsWithComma) splices.push(removal(comma, comma + 1));
      continue;
    }
    if (comma === undefined) splices.push(insertion(entry.node.end, ','));
    const end = comma === undefined ? entry.node.end : comma + 1;
    const added = after.map((item) => gap + write(item, entry, indent)).join(',');
    const at = indent !== undefined && endsLine(text, end) ? lineEnd(text, end) : end;
    splices.push(insertion(at, endsWithComma ? `${added},` : added));
  }
  return splices;
}

/** `trailing` says that no entry stays after it, so the space before it goes too. */
export function removeEntry(text: string, entry: Entry, trailing: boolean): Splice {
  let start = entry.start;
  let end = (commaAfter(text, entry) ?? entry.node.end - 1) + 1;
  if (ownIndent(text, entry) !== undefined && endsLine(text, end)) {
    return removal(lineStart(text, start), lineEnd(text, end) + 1);
  }
  if (trailing) while (text[start - 1] === ' ') start--;
  else while (text[end] === ' ') end++;
  return removal(start, end);
}

/** The indentation of an entry that starts its line. */
function ownIndent(text: string, { start }: Entry): string | undefined {
  let at = start;
  while (text[at - 1] === ' ' || text[at - 1] === '\t') at--;
  return text[at - 1] === '\n' ? text.slice(at, start) : undefined;
}

function endsLine(text: string, offset: number): boolean {
  return /^[ \t]*(?:$|#|\/\/|\/\*(?:(?!\*\/).)*\*\/\s*$)/.test(text.slice(offset, lineEnd(text, offset)));
}

function commaAfter(text: string, entry: Entry): number | undefined {
  const filler = /(?:\s+|(?:#|\/\/).*|\/\*[\s\S]*?\*\/)*/y;
  filler.lastIndex = entry.node.end;
  filler.test(text);
  return text[filler.lastIndex] === ',' ? filler.lastIndex : undefined;
}
