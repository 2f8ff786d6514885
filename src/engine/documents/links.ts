import type { Nodes, Root } from 'mdast';
import { splitFrontmatter } from './frontmatter.ts';
import { normalize } from './lines.ts';

/** A link as it is written, before it is looked up in the folder. */
export interface WrittenLink {
  kind: 'markdown' | 'wiki';
  /** The destination without its `#fragment`. Percent escapes are still in place. */
  target: string;
  fragment?: string;
  text: string;
  /** Counted from 1, in the whole file. */
  line: number;
}

/**
 * Markdown parsers take quadratic time on some inputs, and overflow the stack on others. So remark is given
 * one short stretch at a time, and only those that may hold a link.
 */
const MAX_STRETCH = 4096;
const MAX_MARKS_IN_STRETCH = 500;
const MAX_MARKS_IN_LINE = 1000;
const MAX_LINE = 16 * 1024;
const MAX_PARSED = 512 * 1024;
const MAX_LINKS = 10_000;

const LINK_MARK = /\]\(|\[\[|\]:/;
const WIKILINK = /\[\[([^[\]|\n]{1,500})(?:\|([^[\]\n]{0,500}))?\]\]/g;
const MARK = /[*_[\]>`<]|[-+.)] /g;
const NESTED_TOO_DEEP = /^(?:\s*(?:>|[-+*]\s|\d+[.)]\s)){17}/;
const FENCE = /^[\s>]*(?:[-+*] +|\d+[.)] +)?(`{3,}(?!.*`)|~{3,})(.*)/;

let parser: Promise<(text: string) => Root> | undefined;

async function loadParser(): Promise<(text: string) => Root> {
  const [{ unified }, { default: remarkParse }] = await Promise.all([
    import('unified'),
    import('remark-parse'),
  ]);
  const processor = unified().use(remarkParse).freeze();
  return (text) => processor.parse(text);
}

/** Text that holds every destination in the file, found without parsing it. Empty if there is no link. */
export function linkHints(text: string): string[] {
  return text.match(/(?<=\]\(|\[\[|\]:)\s{0,20}[^\n]{1,1000}/g) ?? [];
}

/** Markdown links, images and `[[wikilinks]]` in the body, in order, and none that are in code. */
export async function linksIn(text: string): Promise<WrittenLink[]> {
  if (!LINK_MARK.test(text)) return [];
  const { head, body } = splitFrontmatter(normalize(text));
  const bodyLine = head.split('\n').length;
  parser ??= loadParser();
  const parse = await parser;
  const links: WrittenLink[] = [];
  let allowance = MAX_PARSED;
  for (const stretch of stretchesOf(body)) {
    if (!LINK_MARK.test(stretch.text)) continue;
    // Dense markup costs the parser far more than its length says.
    allowance -= stretch.text.length + stretch.marks ** 2 / 32;
    if (allowance < 0 || links.length >= MAX_LINKS) break;
    collect(parse(stretch.text), stretch.text, bodyLine + stretch.linesBefore, links);
  }
  return links.slice(0, MAX_LINKS);
}

/** Cuts the text outside fenced code, between blocks where it can, and else between lines. */
function* stretchesOf(body: string): Generator<{ text: string; linesBefore: number; marks: number }> {
  let text = '';
  let linesBefore = 0;
  let marks = 0;
  let fence: string | undefined;
  let afterBlank = false;
  for (const [index, line] of body.split('\n').entries()) {
    const [, run, rest] = FENCE.exec(line.slice(0, 200)) ?? [];
    const isCode = fence !== undefined || run !== undefined;
    if (fence === undefined) fence = run;
    else if (run?.startsWith(fence) && rest?.trim() === '') fence = undefined;
    const startsBlock = afterBlank && /^\S/.test(line);
    if (startsBlock || text.length + line.length > MAX_STRETCH || marks > MAX_MARKS_IN_STRETCH) {
      yield { text, linesBefore, marks };
      [text, linesBefore, marks] = ['', index, 0];
    }
    const kept = isCode ? '' : line.slice(0, MAX_LINE);
    const marksInLine = kept.match(MARK)?.length ?? 0;
    if (marksInLine <= MAX_MARKS_IN_LINE && !NESTED_TOO_DEEP.test(kept)) {
      // Cut off from its list, an indented line would be taken for code.
      text += text === '' && index > 0 ? kept.trimStart() : kept;
      marks += marksInLine;
    }
    text += '\n';
    afterBlank = line.trim() === '';
  }
  yield { text, linesBefore, marks };
}

function collect(root: Root, source: string, firstLine: number, links: WrittenLink[]): void {
  const add = (kind: WrittenLink['kind'], destination: string, text: string, line: number) => {
    const [target = '', ...fragment] = destination.split('#');
    const place = fragment.length > 0 ? { fragment: fragment.join('#') } : {};
    links.push({ kind, target: target.trim(), ...place, text, line: firstLine + line - 1 });
  };
  const stack: Nodes[] = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    const { start, end } = node.position ?? {};
    const line = start?.line ?? 1;
    if (node.type === 'link' || node.type === 'image' || node.type === 'definition') {
      add('markdown', node.url, labelOf(node), line);
    } else if (node.type === 'text') {
      // The source, not the node's value, in which an escaped bracket looks like any other.
      const written = source.slice(start?.offset, end?.offset).replace(/\\\[/g, '  ');
      for (const { 1: name = '', 2: alias, index } of written.matchAll(WIKILINK)) {
        const target = name.replace(/\\$/, '');
        add('wiki', target, (alias ?? target).trim(), line + written.slice(0, index).split('\n').length - 1);
      }
    }
    if ('children' in node) stack.push(...node.children.toReversed());
  }
}

function labelOf(node: Nodes): string {
  if (node.type === 'image') return node.alt ?? '';
  if (node.type === 'definition') return node.label ?? '';
  if ('value' in node) return node.value;
  return 'children' in node ? node.children.map(labelOf).join('') : '';
}
