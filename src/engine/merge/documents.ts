import { readDocument } from '../documents/document.ts';
import { splitFrontmatter } from '../documents/frontmatter.ts';
import { isReadable, keepOurs, mergeFields } from './fields.ts';
import { countLineEnds, linesOf } from './lines.ts';
import { mergeLists } from './lists.ts';
import type { Merged } from './overlap.ts';
import { mergeProse } from './prose.ts';

export function mergeMarkdown(base: string, ours: string, theirs: string): Merged {
  return mergeReadable('markdown', base, ours, theirs, (from) => {
    const [was, a, b] = [splitFrontmatter(from), splitFrontmatter(ours), splitFrontmatter(theirs)];
    const head = mergeFields('markdown', was.head, a.head, b.head);
    const body = mergeProse(was.body, a.body, b.body);
    const offset = countLineEnds(head.text);
    return {
      text: head.text + body.text,
      overlaps: [
        ...head.overlaps,
        ...body.overlaps.map((overlap) => ({ ...overlap, line: overlap.line + offset })),
      ],
    };
  });
}

const [OPEN, CLOSE] = ['{"list":', '}\n'];

export function mergeJson(base: string, ours: string, theirs: string): Merged {
  if (!/^\s*\[/.test(ours) || !/^\s*\[/.test(theirs)) {
    return mergeReadable('json', base, ours, theirs, (from) => mergeFields('json', from, ours, theirs));
  }
  // Documents are objects, so a file that is one list is merged as the only field of one.
  const wrap = (text: string) => OPEN + text + CLOSE;
  const merged = mergeJson(wrap(base || '[]\n'), wrap(ours), wrap(theirs));
  if (!merged.text.startsWith(OPEN) || !merged.text.endsWith(`\n${CLOSE}`)) return keepOurs(ours, theirs);
  const unwrap = (text: string) =>
    text.startsWith(OPEN) ? text.slice(OPEN.length).replace(/\n}$/, '') : text;
  return {
    text: merged.text.slice(OPEN.length, -CLOSE.length),
    overlaps: merged.overlaps.map((o) => ({ line: o.line, ours: unwrap(o.ours), theirs: unwrap(o.theirs) })),
  };
}

/** A union of whole lines, which never overlaps: a record that both sides changed is kept both ways. */
export function mergeJsonLines(base: string, ours: string, theirs: string): Merged {
  const lines = mergeLists(linesOf(base), linesOf(ours), linesOf(theirs), (line) => line.trimEnd());
  return { text: lines.join(''), overlaps: [] };
}

/** Guarantees that two files which can be read never merge into one that cannot. */
function mergeReadable(
  format: 'markdown' | 'json',
  base: string,
  ours: string,
  theirs: string,
  byFields: (base: string) => Merged,
): Merged {
  const readable = (text: string) => isReadable(readDocument(text, format));
  if (!readable(ours) || !readable(theirs)) return mergeProse(base, ours, theirs);

  const merged = readable(base) ? byFields(base) : afterRepair();
  return readable(merged.text) ? merged : keepOurs(ours, theirs);

  /** The base is broken or missing, so it tells which words changed but not which fields. */
  function afterRepair(): Merged {
    const asText = base === '' ? undefined : mergeProse(base, ours, theirs);
    if (asText && readDocument(asText.text, format).problems.length === 0) return asText;
    return byFields(format === 'json' ? '{}\n' : splitFrontmatter(base).body);
  }
}
