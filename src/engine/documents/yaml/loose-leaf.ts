import { named, nestedTooDeep, warn } from '../findings.ts';
import type { SourceNode } from '../tree.ts';
import { ambiguousField, enclosedRows, strayLine } from './chunks.ts';
import {
  COMMON_LINE,
  GLUED_PERMISSION,
  INLINE_PERMISSION,
  isPermission,
  isProse,
  matchKey,
  PERMISSION_LINE,
  PERMISSION_WITHOUT_COLON,
} from './keys.ts';
import { readLooseText } from './loose-text.ts';
import { readQuickValue } from './quick.ts';
import { dedented, hasContent, type Row } from './rows.ts';
import { NotYaml, readStrict, type YamlContext } from './strict.ts';

/** A value that is not a list or a map of several lines. */
export interface Leaf {
  key: string;
  /** Of the key or the dash. */
  indent: number;
  afterMark: number;
  /** What follows the colon or the dash on its line. */
  first: Row;
  rest: Row[];
}

const BLOCK_HEADER = /^([|>][-+]?)\d?[-+]?\s*(?:#.*)?$/;

export function readLeaf(text: string, leaf: Leaf, context: YamlContext): SourceNode {
  const { key, first, rest } = leaf;
  const valid = readValid(text, leaf, context);
  if (valid) return valid;

  const top = [first, ...rest].find(hasContent) ?? first;
  const prose = isProse(key, top.text);
  const header = BLOCK_HEADER.exec(top.text)?.[1];
  const below = rest.filter((row) => row.start > top.start && (prose || header || hasContent(row)));
  refuseHiddenFields(top, below, prose);
  if (!prose && !header) refuseStrayLines(leaf, top, below);

  let end = (below.at(-1) ?? top).end;
  let value: unknown;
  if (header) value = readIndented(`${header}\n`, dedented(below), top, context);
  else {
    const lines = top === first ? [top.text, ...dedented(below)] : dedented([top, ...below]);
    const comment = below.length === 0 ? commentIn(top.text, prose) : -1;
    const written = (comment === -1 ? lines.join('\n') : top.text.slice(0, comment)).trimEnd();
    if (below.length === 0) end = top.start + written.length;
    else if (/^["'[{]/.test(written)) value = readIndented('', lines, top, context);
    value ??= readLooseText(key, written, top.start, prose);
  }
  const advice = below.length > 0 ? 'write "|" after the colon and indent its lines' : 'put it in quotes';
  const reading =
    typeof value === 'string' ? `text; ${advice}` : 'a list or map; indent it and quote its items';
  warn(
    context.warnings,
    top.start,
    'loose-yaml',
    `${named(key)} is not valid YAML and is read as ${reading}`,
  );
  return { value: value ?? '', style: 'loose', start: top.start, end };
}

/** The value by YAML, if it is valid by itself. */
export function readValid(
  text: string,
  { indent, afterMark, first, rest }: Leaf,
  context: YamlContext,
): SourceNode | undefined {
  if (![first, ...rest].some(hasContent))
    return { value: null, style: 'plain', start: afterMark, end: afterMark };
  const quick =
    rest.length === 0 && /^[\p{L}\p{N}]/u.test(first.text) ? readQuickValue(first.text) : undefined;
  if (quick !== undefined) return { value: quick, style: 'plain', start: first.start, end: first.end };
  // The usual faults are told without the parser, which is slow to fail.
  if (/^(?:[@`%]|\p{L}[^#:]*: )/u.test(first.text)) return undefined;
  if (rest.some((row) => row.indent <= indent && matchKey(row.text))) return undefined;

  const lead = `${' '.repeat(indent)}k: `;
  const source = `${lead}${text.slice(first.start, (rest.at(-1) ?? first).end)}\n`;
  const map = readStrict(source, first.start - lead.length, context);
  if (map instanceof NotYaml) {
    if (map.tooDeep && /^[[{]/.test(([first, ...rest].find(hasContent) ?? first).text))
      throw nestedTooDeep(first.start);
    return undefined;
  }
  return map.entries?.length === 1 ? map.entries[0]?.node : undefined;
}

/** The value that the lines would have if they were indented as YAML wants. */
function readIndented(header: string, lines: string[], top: Row, context: YamlContext): unknown {
  const source = `k: ${header}${lines.map((line) => (line === '' ? '' : `  ${line}`)).join('\n')}\n`;
  const map = readStrict(source, top.start, context);
  return map instanceof NotYaml ? undefined : map.entries?.[0]?.node.value;
}

/** In loose prose a `#` is part of the text, unless it follows the closing quote. */
function commentIn(line: string, prose: boolean): number {
  if (/^["'“]/.test(line)) {
    const afterQuote = /["'”]\s+#[^"'”]*$/.exec(line);
    return afterQuote ? afterQuote.index + 1 : -1;
  }
  return prose ? -1 : line.search(/\s#\s/);
}

function refuseHiddenFields(top: Row, below: readonly Row[], prose: boolean): void {
  const enclosed = enclosedRows([top, ...below]);
  for (const row of [top, ...below]) {
    const hidden =
      PERMISSION_LINE.exec(row.text) ??
      (row.indent === 0 ? PERMISSION_WITHOUT_COLON.exec(row.text) : null) ??
      GLUED_PERMISSION.exec(row.text) ??
      (prose ? null : INLINE_PERMISSION.exec(row.text)) ??
      (row === top || enclosed.has(row) ? null : COMMON_LINE.exec(row.text));
    if (hidden?.[1]) throw ambiguousField(row.start, hidden[1]);
  }
}

/** A short value goes on only where it is indented, in brackets, or after a comma. */
function refuseStrayLines({ key, indent }: Leaf, top: Row, below: readonly Row[]): void {
  const closes = ({ text }: Row): boolean => /["'\]}]$/.test(text.trimEnd());
  // One that never closes gets its own, better message later.
  if (/^["'[{]/.test(top.text) && (closes(below.at(-1) ?? top) || ![top, ...below].some(closes))) return;
  let previous = top;
  for (const row of below) {
    const indented = row.indent > indent && !isPermission(key);
    if (!indented && !previous.text.trimEnd().endsWith(',')) throw strayLine(row);
    previous = row;
  }
}
