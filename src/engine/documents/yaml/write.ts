import { Schema } from 'yaml';
import type { Style } from '../tree.ts';
import { isFields } from '../values.ts';
import { SMART_QUOTED } from './strict.ts';

/** A value as it follows a colon or a dash. A comment may stand between the two parts. */
export interface Written {
  /** On the key's line. */
  head: string;
  /** The lines below, each after its line break. */
  tail: string;
}

/** Writes a value in the given style if that can hold it. `indent` goes before each line below. */
export function writeValue(value: unknown, indent: string, style?: Style): Written {
  const below = (lines: string[]): Written => ({
    head: '',
    tail: lines.map((line) => `\n${indent}${line}`).join(''),
  });
  if (Array.isArray(value) && value.length > 0 && style !== 'flow') {
    const nested = value.some((item) => typeof item === 'object' && item !== null);
    if (nested || style === 'block') return below(value.map((item) => writeItem(item, indent)));
  }
  if (isFields(value) && Object.keys(value).length > 0 && style !== 'flow') {
    return below(Object.entries(value).map(([key, part]) => writeField(writeKey(key), part, indent)));
  }
  const block = typeof value === 'string' ? writeBlockText(value, indent, style) : undefined;
  return block ?? { head: writeInline(value, style, false), tail: '' };
}

/** `indent` is that of the key, and is left out on the first line. */
export function writeField(
  writtenKey: string,
  value: unknown,
  indent: string,
  step = '  ',
  style?: Style,
): string {
  const { head, tail } = writeValue(value, indent + step, style);
  return `${writtenKey}:${head && ` ${head}`}${tail}`;
}

export function writeItem(value: unknown, indent: string, style?: Style): string {
  const { head, tail } = writeValue(value, `${indent}  `, style);
  return `- ${head === '' ? tail.trimStart() : head + tail}`;
}

export function writeKey(key: string): string {
  return isPlain(key, true) && !key.includes('：') && !key.startsWith('“') ? key : doubleQuoted(key);
}

/** On one line, and read alike by YAML 1.1 and 1.2. */
export function writeInline(value: unknown, style: Style | undefined, inFlow: boolean): string {
  if (Array.isArray(value)) return `[${value.map((item) => writeInline(item, undefined, true)).join(', ')}]`;
  if (isFields(value)) {
    const fields = Object.entries(value).map(
      ([key, part]) => `${writeKey(key)}: ${writeInline(part, undefined, true)}`,
    );
    return `{${fields.join(', ')}}`;
  }
  // YAML 1.1 takes an exponent only after a decimal point.
  if (typeof value !== 'string') return String(value).replace(/^(-?\d+)e/, '$1.0e');
  if (style === 'single' && !UNPRINTABLE.test(value)) return `'${value.replaceAll("'", "''")}'`;
  return style !== 'double' && isPlain(value, inFlow) ? value : doubleQuoted(value);
}

const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/u;

/** What either version of YAML reads as a number, a date, a boolean or null. */
const NOT_TEXT = (['core', 'yaml-1.1'] as const)
  .flatMap((schema) => new Schema({ schema }).tags)
  .flatMap((tag) => (tag.default && tag.test ? [tag.test] : []));

function isPlain(text: string, inFlow: boolean): boolean {
  if (text === '' || /^[\s\-?:,[\]{}#&*!|>'"%@`=]|^\.{3}|:\s|\s#|[\s:]$/.test(text)) return false;
  if (UNPRINTABLE.test(text) || SMART_QUOTED.test(text) || (inFlow && /[,[\]{}:?]/.test(text))) return false;
  return !NOT_TEXT.some((pattern) => pattern.test(text));
}

function doubleQuoted(text: string): string {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(new RegExp(UNPRINTABLE, 'gu'), escaped);
}

function writeBlockText(text: string, indent: string, style: Style | undefined): Written | undefined {
  if (style === 'double' || style === 'flow') return undefined;
  if (style !== 'literal' && style !== 'folded' && !text.includes('\n')) return undefined;
  const content = text.endsWith('\n') ? text.slice(0, -1) : text;
  // Space at the edges would need indicators, and editors strip it from the ends of lines.
  if (content === '' || /^\s|\s$|[ \t]\n/.test(content) || UNPRINTABLE.test(content.replace(/[\n\t]/g, ''))) {
    return undefined;
  }
  const folded = style === 'folded' && !/\n[ \t]/.test(content);
  const lines = (folded ? content.replace(/\n+/g, '\n$&') : content).split('\n');
  return {
    head: `${folded ? '>' : '|'}${content === text ? '-' : ''}`,
    tail: lines.map((line) => `\n${line && indent + line}`).join(''),
  };
}
