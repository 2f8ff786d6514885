import { type Fields, setField } from '../values.ts';

/**
 * Reads the frontmatter that nearly every file has, many times faster than a full parser: one-line
 * scalars and flat lists of them. It gives what `yaml` gives, or undefined at the first doubt.
 */
export function readQuickFields(yaml: string): Fields | undefined {
  const fields: Fields = {};
  let list: { key: string; items: unknown[]; dash?: string } | undefined;
  for (const line of yaml.split('\n')) {
    if (line === '' || line.startsWith('#')) continue;
    const [, key, dash, written = ''] = LINE.exec(line) ?? [];
    const value = written === '' ? null : readQuickValue(written);
    if (value === undefined) return undefined;
    if (key !== undefined && !Object.hasOwn(fields, key) && !KEYWORD.test(key)) {
      setField(fields, key, value);
      list = written === '' ? { key, items: [] } : undefined;
    } else if (dash !== undefined && list && dash === (list.dash ?? dash)) {
      list.dash = dash;
      list.items.push(value);
      setField(fields, list.key, list.items);
    } else return undefined;
  }
  return fields;
}

const LINE = /^(?:([A-Za-z_][\w-]{0,200}):|( *-))(?: +(\S.*)?)?$/;
const KEYWORD = /^(?:true|false|null)$/i;
const QUOTED = /^(?:"([^"\\]*)"|'([^']*)')$/;
const NOT_PLAIN = /^[^\p{L}\p{N}/_]|: | #|:$|\s$|[\p{Cc}\uFEFF]/u;
const DECIMAL = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const OTHER_NUMBER = /^(?:\d+(?:\.\d*)?(?:[eE][-+]?\d+)?$|0[xo])/;

/** The value of one line's text, or undefined if it takes a parser to tell. */
export function readQuickValue(text: string): unknown {
  if (!text.startsWith('[') || !text.endsWith(']')) return readQuickScalar(text);
  if (text === '[]') return [];
  const inner = text.slice(1, -1);
  if (/[[\]{}]/.test(inner)) return undefined;
  const items = inner.split(',').map((item) => readQuickScalar(item.replace(/^ +/, '')));
  return items.includes(undefined) ? undefined : items;
}

function readQuickScalar(text: string): unknown {
  if (DECIMAL.test(text)) return Number(text);
  if (text === 'true' || text === 'false') return text === 'true';
  const quoted = QUOTED.exec(text);
  if (quoted) return quoted[1] ?? quoted[2];
  return text === '' || NOT_PLAIN.test(text) || KEYWORD.test(text) || OTHER_NUMBER.test(text)
    ? undefined
    : text;
}
