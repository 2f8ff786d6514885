import { named, Unreadable } from '../findings.ts';
import { isPermission } from './keys.ts';
import { readQuickValue } from './quick.ts';

/** What the author meant by a value that YAML rejects. A short value in doubt is an error; prose stays as typed. */
export function readLooseText(key: string, text: string, offset: number, prose: boolean): unknown {
  const opener = text.charAt(0);
  const closer = CLOSERS[opener];
  const items = closer
    ? splitItems(opener === '[' && text.endsWith(']') ? text.slice(1, -1) : text)
    : undefined;
  const unclosed = (mark: string): Unreadable =>
    new Unreadable(offset, 'unclosed-value', `${named(key)} has ${mark} that is never closed; close it`);

  if (closer && !prose && !text.slice(1).includes(closer)) throw unclosed(`a ${opener}`);
  if (opener === '[' && text.endsWith(']') && !prose && !/\]\s*\[/.test(text)) {
    if (!items) throw unclosed('a quote or a bracket');
    return items.map((item) => readItem(key, item, offset));
  }
  if (closer && !'[{'.includes(opener)) {
    if (isPermission(key) && items && items.length > 1)
      return items.map((item) => readItem(key, item, offset));
    const inner = unquote(text);
    if (inner !== undefined && !(isPermission(key) && /["“”]/.test(inner))) return inner;
  }
  return checked(key, isPermission(key) ? text.replaceAll('\n', ' ') : text, offset);
}

const CLOSERS: Record<string, string> = { '[': ']', '{': '}', '"': '"', "'": "'", '“': '”', '‘': '’' };

/** A permission is read as bare text only if that is plainly a list of names and patterns. */
function checked(key: string, text: string, offset: number): string {
  if (
    isPermission(key) &&
    /^(?:[-!&|>]|\*[\w-]+$)|[[\]{}"'“”()]|:(?:\s|$)/.test(text.replace(/\([^()]*\)/g, ''))
  ) {
    const message = `${named(key)} cannot be read for certain; write a list such as [Read, Grep]`;
    throw new Unreadable(offset, 'ambiguous-field', message);
  }
  return text;
}

function readItem(key: string, item: string, offset: number): unknown {
  const inner = unquote(item);
  return (
    readQuickValue(item) ?? (inner !== undefined && !inner.includes('"') ? inner : checked(key, item, offset))
  );
}

/** Splits at commas outside quotes and brackets; undefined if those do not pair up. */
function splitItems(text: string): string[] | undefined {
  const items: string[] = [];
  let item = '';
  let depth = 0;
  let quote: string | undefined;
  for (const char of text) {
    if (quote) quote = char === quote ? undefined : quote;
    else if (char === ',' && depth === 0) {
      items.push(item);
      item = '';
      continue;
    } else if ('([{'.includes(char)) depth++;
    else if (')]}'.includes(char) && --depth < 0) return undefined;
    else if (item === '') quote = CLOSERS[char];
    if (item !== '' || /\S/.test(char)) item += char;
  }
  if (quote || depth > 0) return undefined;
  return [...items, item].map((part) => part.trimEnd()).filter((part) => part !== '');
}

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '"': '"', "'": "'", '\\': '\\' };

/** The text inside the outer quotes; undefined if there are none, as in `"this" or "that"`. */
function unquote(text: string): string | undefined {
  const opener = text.charAt(0);
  const closer = '[{'.includes(opener) ? undefined : CLOSERS[opener];
  if (!closer || text.length < 2 || !text.endsWith(closer)) return undefined;
  const inner = text.slice(1, -1);
  const next = inner.indexOf(closer);
  const closesEarly =
    next > 0 && !/[\s\\([:=]/.test(inner.charAt(next - 1)) && /[\s,.:;]/.test(inner.charAt(next + 1));
  if (closesEarly && !(opener !== closer && inner.slice(0, next).includes(opener))) return undefined;
  if (opener === "'") return inner.replace(/['\\]'/g, "'");
  // In a Windows path even `\n` and `\t` are meant as they stand.
  if (opener !== '"' || /(?:^|\s)[A-Za-z]:\\[^\\]/.test(inner)) return inner;
  return inner.replace(/\\(.)/g, (written, char: string) => ESCAPES[char] ?? written);
}
