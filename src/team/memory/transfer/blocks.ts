import type { RootContent } from 'mdast';
import remarkParse from 'remark-parse';
import { unified } from 'unified';

export interface Span {
  start: number;
  end: number;
}
interface Heading extends Span {
  text: string;
}

/** The smallest part of a text that makes sense under its headings. */
export interface Block extends Span {
  text: string;
  /** Outermost first. A line that introduces a list counts as the last one. */
  headings: Heading[];
  isItem: boolean;
  /** It is a heading with nothing under it. */
  isHeading?: true;
}

/** Only blocks are needed, and inline markup is what takes a parser quadratic time. */
const INLINE = [
  'attention',
  'labelStartLink',
  'labelStartImage',
  'labelEnd',
  'codeText',
  'htmlText',
  'autolink',
];
const parser = unified()
  .use(remarkParse)
  .data('micromarkExtensions', [{ disable: { null: INLINE } }])
  .freeze();

const spanOf = ({ position }: RootContent): Span => ({
  start: position?.start.offset ?? 0,
  end: position?.end.offset ?? 0,
});

/** Paragraphs and top-level list items. Nested lists, numbered steps, tables and code stay whole. */
export function blocksOf(body: string): Block[] {
  const blocks: Block[] = [];
  const textIn = ({ start, end }: Span) => body.slice(start, end);
  const nodes = parser.parse(body).children.filter(({ type }) => type !== 'thematicBreak');
  let above: (Heading & { depth: number })[] = [];
  let lead: Heading[] = [];
  for (const [at, node] of nodes.entries()) {
    const [span, before, next] = [spanOf(node), nodes[at - 1], nodes[at + 1]];
    const text = textIn(span);
    const last = blocks.at(-1);
    if (node.type === 'heading') {
      above = above.filter(({ depth }) => depth < node.depth);
      const name = text.replace(/^#+\s*|\n[=-]+\s*$/g, '').replace(/ #+$/, '');
      if (!next || (next.type === 'heading' && next.depth <= node.depth))
        blocks.push({ ...span, text: name, headings: above, isItem: false, isHeading: true });
      above = [...above, { ...span, text: bare(name), depth: node.depth }];
    } else if (node.type === 'list' && !node.ordered) {
      const headings = [...above, ...lead];
      for (const item of node.children.map(spanOf))
        blocks.push({ ...item, text: textIn(item), headings, isItem: true });
      lead = [];
    } else if (node.type === 'paragraph' && isLead(text) && next?.type === 'list' && !next.ordered)
      lead = [{ ...span, text: bare(text) }];
    else if (
      last &&
      before?.type === 'paragraph' &&
      (isLead(textIn(spanOf(before))) || belongsAbove(node, text))
    ) {
      last.end = span.end;
      last.text = textIn(last);
    } else blocks.push({ ...span, text, headings: above, isItem: false });
  }
  return blocks;
}

const isLead = (text: string) => text.length <= 200 && /^(?:.*[::]\**|\*\*[^*\n]+\*\*)\s*$/.test(text);
const belongsAbove = ({ type }: RootContent, text: string) =>
  type === 'code' || type === 'list' || /^(?:\||\*\*(?:Why|How to apply)\b)/.test(text);
const bare = (name: string) => name.replaceAll('**', '').trim().replace(/[::]$/, '').replace(/\s+/g, ' ');

/** A list item without its bullet. A checkbox keeps it, since it is none otherwise. */
export function unbulleted({ text, isItem }: Block): string {
  const bullet = isItem ? /^[-*+](?:[ \t]{1,4}|$)(?! *\[.\] )/.exec(text)?.[0] : undefined;
  if (bullet === undefined) return text;
  return text
    .slice(bullet.length)
    .replace(new RegExp(`\\n(?: {1,${bullet.length}}|\\t)`, 'g'), '\n')
    .trim();
}
