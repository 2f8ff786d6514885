import { parse } from 'yaml';
import type { Problem } from '../diagnostic.ts';
import { messageOf } from '../errors.ts';
import { splitFrontmatter } from './frontmatter.ts';

export type Format = 'markdown' | 'json' | 'jsonl';

export interface Document {
  fields: Record<string, unknown>;
  body: string;
  bodyLine: number;
  records: { value: unknown; line: number }[];
  problems: Problem[];
  lineOf(keyPath: readonly PropertyKey[]): number;
}

export function formatOf(path: string): Format | undefined {
  if (/\.(md|markdown)$/i.test(path)) return 'markdown';
  if (/\.json$/i.test(path)) return 'json';
  return /\.jsonl$/i.test(path) ? 'jsonl' : undefined;
}

export function readDocument(text: string, format: Format): Document {
  const document: Document = {
    fields: {},
    body: '',
    bodyLine: 1,
    records: [],
    problems: [],
    lineOf: () => 1,
  };
  const clean = text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  try {
    if (format === 'json') document.fields = JSON.parse(clean);
    else if (format === 'jsonl') {
      document.records = clean
        .split('\n')
        .flatMap((row, index) => (row.trim() ? [{ value: JSON.parse(row), line: index + 1 }] : []));
    } else {
      const { head, body } = splitFrontmatter(clean);
      document.body = body;
      document.bodyLine = head.split('\n').length;
      document.fields = parse(head.replace(/---\s*$/, '')) ?? {};
    }
  } catch (error) {
    document.problems.push({ line: 1, severity: 'error', code: 'unreadable', message: messageOf(error) });
  }
  return document;
}
