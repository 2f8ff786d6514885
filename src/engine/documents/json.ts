import { printParseErrorCode, visit } from 'jsonc-parser';
import { type Finding, nestedTooDeep, Unreadable } from './findings.ts';
import { MAX_NESTING } from './limits.ts';
import { type Entry, fieldsOf, type SourceNode } from './tree.ts';

/** Reads JSON with comments and trailing commas. Throws `Unreadable` at the first fault. */
export function readJsonTree(text: string, warnings: Finding[]): SourceNode {
  const top: Entry[] = [];
  const open: SourceNode[] = [];
  let field: Omit<Entry, 'node'> | undefined;

  const add = (node: SourceNode): SourceNode => {
    const entries = open.at(-1)?.entries ?? top;
    entries.push({ key: String(entries.length), start: node.start, afterMark: node.start, ...field, node });
    field = undefined;
    return node;
  };
  const begin = (start: number): void => {
    if (open.length === MAX_NESTING) throw nestedTooDeep(start);
    open.push(add({ value: undefined, style: 'flow', start, end: start, entries: [] }));
  };
  const finish = (offset: number, toValue: (entries: Entry[]) => unknown): void => {
    const node = open.pop();
    if (!node?.entries) return;
    node.end = offset + 1;
    node.value = toValue(node.entries);
  };

  visit(
    withoutCodeFence(text, warnings),
    {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectEnd: (offset) => finish(offset, (entries) => fieldsOf(entries, warnings)),
      onArrayEnd: (offset) => finish(offset, (entries) => entries.map(({ node }) => node.value)),
      onObjectProperty(key, start) {
        field = { key, start, afterMark: start };
      },
      onSeparator(mark, offset) {
        if (mark === ':' && field) field.afterMark = offset + 1;
      },
      onLiteralValue(value: unknown, start, length) {
        add({ value, style: typeof value === 'string' ? 'double' : 'plain', start, end: start + length });
      },
      onError(code, offset) {
        const fault = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
        throw invalidJson(text, offset, fault.toLowerCase());
      },
    },
    { allowTrailingComma: true },
  );
  if (!top[0]) throw invalidJson(text, 0, 'value expected');
  return top[0].node;
}

/** JSON pasted from a chat keeps its Markdown fence. Blanks take its place, so that every position holds. */
function withoutCodeFence(text: string, warnings: Finding[]): string {
  const opening = /^\s*```\w*/.exec(text)?.[0].length ?? 0;
  const closing = text.trimEnd().length - 3;
  if (opening === 0 || closing < opening || !text.startsWith('```', closing)) return text;
  warnings.push({
    offset: 0,
    code: 'code-fence',
    message: 'the JSON is inside a Markdown code fence; remove the ``` lines',
  });
  return ' '.repeat(opening) + text.slice(opening, closing);
}

function invalidJson(text: string, offset: number, fault: string): Unreadable {
  const end = text.trimEnd().length;
  let advice = `${fault} at ${JSON.stringify(text.slice(offset, offset + 20).split('\n')[0])}; check the commas, brackets and straight double quotes`;
  if (offset >= end)
    advice = end === 0 ? 'it is empty; write {} for no fields' : `it ends early (${fault}); complete it`;
  return new Unreadable(Math.min(offset, end), 'invalid-json', `not valid JSON: ${advice}`);
}

/** The value of strict JSON that has no repeated key and is within the limits; else undefined. */
export function readPlainJson(text: string): unknown {
  const colons = countColons(text);
  if (colons === undefined) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    // JSON.parse lets the last of two equal keys win, which shows as a key too few.
    return countKeys(value) === colons ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Colons outside strings; undefined if the brackets nest too deep or do not close. */
function countColons(text: string): number | undefined {
  let colons = 0;
  let depth = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') quoted = !quoted;
    else if (char === '\\') at++;
    else if (quoted) continue;
    else if (char === ':') colons++;
    else if (char === '}' || char === ']') depth--;
    else if ((char === '{' || char === '[') && ++depth > MAX_NESTING) return undefined;
  }
  return depth === 0 ? colons : undefined;
}

function countKeys(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const parts = Object.values(value);
  return parts.reduce<number>((sum, part) => sum + countKeys(part), Array.isArray(value) ? 0 : parts.length);
}
