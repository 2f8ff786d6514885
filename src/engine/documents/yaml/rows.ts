import { lineEnd } from '../lines.ts';

/** A line of frontmatter, or what is left of it after a dash. */
export interface Row {
  /** Of `text`, after the indentation. */
  start: number;
  end: number;
  /** A tab counts as two spaces. */
  indent: number;
  /** Indented with a tab or another space that YAML does not allow. */
  oddIndent: boolean;
  text: string;
}

export function rowsOf(text: string, from: number, to: number): Row[] {
  const rows: Row[] = [];
  for (let at = from; at < to; ) {
    const end = Math.min(lineEnd(text, at), to);
    const line = text.slice(at, end);
    const content = line.trimStart();
    const lead = line.slice(0, line.length - content.length);
    const indent = lead.replaceAll('\t', '  ').length;
    rows.push({ start: at + lead.length, end, indent, oddIndent: /[^ ]/.test(lead), text: content });
    at = end + 1;
  }
  return rows;
}

/** What follows the first `length` characters and the spaces after them. */
export function restOf(row: Row, length: number): Row {
  const text = row.text.slice(length).trimStart();
  const skipped = row.text.length - text.length;
  return { start: row.start + skipped, end: row.end, indent: row.indent + skipped, oddIndent: false, text };
}

export const hasContent = (row: Row): boolean => row.text !== '' && !row.text.startsWith('#');

export const isItem = (row: Row): boolean => /^-(?:\s|$)/.test(row.text);

/** Blank lines and comments after a value are not part of it. */
export function withoutTrailer(rows: readonly Row[], indent: number): Row[] {
  const last = rows.findLastIndex((row) => hasContent(row) || (row.text !== '' && row.indent > indent));
  return rows.slice(0, last + 1);
}

/** The rows' text without the indentation of the first, so that deeper ones stay deeper. */
export function dedented(rows: readonly Row[]): string[] {
  const base = rows.find((row) => row.text !== '')?.indent ?? 0;
  return rows.map((row) => (row.text === '' ? '' : ' '.repeat(Math.max(0, row.indent - base)) + row.text));
}
