import { named, Unreadable } from '../findings.ts';
import { isLabel, isPermission, isProse, isSpeaker, type KeyMatch, matchKey } from './keys.ts';
import { hasContent, type Row, restOf } from './rows.ts';

/** A key's line and the lines that belong to it. */
export interface Chunk {
  key: KeyMatch;
  head: Row;
  rest: Row[];
}

export function strayLine(row: Row): Unreadable {
  const message = `${named(row.text)} belongs to no field; write it as "key: value", fix its indentation, or put a --- line above it`;
  return new Unreadable(row.start, 'stray-line', message);
}

/** Cuts the rows of a map at each key that has the indentation of the first. */
export function chunksOf(rows: readonly Row[]): Chunk[] {
  const indent = rows.find(hasContent)?.indent;
  const chunks: Chunk[] = [];
  for (const row of rows) {
    const key = row.indent === indent ? matchKey(row.text) : undefined;
    const last = chunks.at(-1);
    if (key) chunks.push({ key, head: row, rest: [] });
    else if (last) last.rest.push(row);
    else if (hasContent(row)) throw strayLine(row);
  }
  return chunks;
}

/**
 * Gives back to a description the lines that only look like keys: those inside an `<example>`, and
 * labels such as `Context:` and `user:`, unless they and the description are valid YAML together.
 */
export function joinProse(chunks: readonly Chunk[], isValid: (from: Row, to: Row) => boolean): Chunk[] {
  const enclosed = enclosedRows(chunks.flatMap(({ head, rest }) => [head, ...rest]));
  const hasDialogue = chunks.some(({ key }) => key.key === 'assistant');
  const mayBeProse = ({ key: { key, quoted }, head }: Chunk): boolean =>
    !isPermission(key) &&
    (enclosed.has(head) || (!quoted && isLabel(key) && (hasDialogue || !isSpeaker(key))));

  const runs: [Chunk, ...Chunk[]][] = [];
  let open = false;
  for (const chunk of chunks) {
    if (open && mayBeProse(chunk)) runs.at(-1)?.push(chunk);
    else {
      if (open && enclosed.has(chunk.head)) throw ambiguousField(chunk.head.start, chunk.key.key);
      runs.push([chunk]);
      open = isProse(chunk.key.key, restOf(chunk.head, chunk.key.length).text) && !isLabel(chunk.key.key);
    }
  }
  return runs.flatMap((run) => {
    const [first, ...others] = run;
    const last = others.at(-1);
    const repeats = new Set(run.map(({ key }) => key.key)).size < run.length;
    if (!last || (!repeats && isValid(first.head, last.rest.at(-1) ?? last.head))) return run;
    return { ...first, rest: [...first.rest, ...others.flatMap(({ head, rest }) => [head, ...rest])] };
  });
}

export function ambiguousField(offset: number, key: string): Unreadable {
  const message = `${named(key)} may be a field or part of the text before it; as a field, write "${key}: " unindented on a line of its own after that text; as text, reword it`;
  return new Unreadable(offset, 'ambiguous-field', message);
}

/** The rows between a tag such as `<example>` and its closing tag. */
export function enclosedRows(rows: readonly Row[]): Set<Row> {
  const opened = new Map<string, number>();
  const closesAt = new Map<number, number>();
  for (const [index, { text }] of rows.entries()) {
    for (const [, slash, name = ''] of text.matchAll(/<(\/?)([A-Za-z][\w-]*)(?: [^<>]*)?>/g)) {
      const from = opened.get(name);
      if (!slash) opened.set(name, index);
      else if (from !== undefined && opened.delete(name)) closesAt.set(from, index);
    }
  }
  const enclosed = new Set<Row>();
  let until = -1;
  for (const [index, row] of rows.entries()) {
    if (index <= until) enclosed.add(row);
    until = Math.max(until, closesAt.get(index) ?? -1);
  }
  return enclosed;
}
