import { applyEdits, modify } from 'jsonc-parser';
import { parseDocument, stringify } from 'yaml';
import type { Format } from './document.ts';
import { splitFrontmatter } from './frontmatter.ts';

export interface FieldEdit {
  key: readonly string[];
  /** `undefined` deletes the field. */
  value: unknown;
}

export function patchFields(text: string, format: Format, edits: readonly FieldEdit[]): string {
  if (format !== 'markdown') {
    return edits.reduce((json, { key, value }) => applyEdits(json, modify(json, [...key], value, {})), text);
  }
  const { head, body } = splitFrontmatter(text);
  const yaml = parseDocument(head.replace(/^---\s*\n/, '').replace(/---\s*$/, ''));
  for (const { key, value } of edits) {
    if (value === undefined) yaml.deleteIn(key);
    else yaml.setIn(key, value);
  }
  return `---\n${yaml.toString({ lineWidth: 0 })}---\n${body}`;
}

export function composeMarkdown(fields: Record<string, unknown>, body: string): string {
  return `---\n${stringify(fields, { lineWidth: 0 })}---\n${body}`;
}

export function parseValue(typed: string): unknown {
  try {
    return JSON.parse(typed);
  } catch {
    return typed;
  }
}
