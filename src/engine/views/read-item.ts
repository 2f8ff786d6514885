import type { Problem } from '../diagnostic.ts';
import { type Document, formatOf, readDocument } from '../documents/document.ts';
import { messageOf } from '../errors.ts';
import { textOf } from '../files/content.ts';
import { inMebibytes, MAX_TEXT_BYTES } from '../limits.ts';
import type { Collection, Fields, Item } from './collection.ts';
import { explainIssue, nameOf } from './explain-issue.ts';
import { isGroup, spellingOf } from './loose-values.ts';
import { type KeyPath, loosen } from './loosen.ts';

/** More would bury the first ones, which are mostly the cause of the rest. */
const MAX_PROBLEMS = 100;

/** Whole on its line, and no mapping, alias or tag: `007`, `[draft]` or `Bash(git log: *)`. */
const TYPED_AS_TEXT = /^(?:[\w+.-]+|\[[^"'[\]]*\]|\w+\([^()]*\))$/;

export interface Reading {
  /** Absent exactly when one of the problems is an error. */
  item: Item | undefined;
  problems: Problem[];
}

/** Where the values that a schema is given stand in their file. */
interface Place {
  lineOf(path: KeyPath): number;
  written(path: KeyPath): string | undefined;
}

const isError = (problem: Problem) => problem.severity === 'error';

/** Depends on nothing but its arguments, and never throws. */
export function readItem(collection: Collection, path: string, bytes: Uint8Array): Reading {
  const text = textOf(bytes);
  if (text === undefined) return { item: undefined, problems: [whyNotText(bytes)] };
  const problems: Problem[] = [];
  let item: Item | undefined;
  try {
    item = itemIn(text, path, collection, problems);
  } catch (error) {
    const message = `the file could not be checked: ${messageOf(error)}`;
    problems.push({ line: 1, severity: 'error', code: 'check-failed', message });
  }
  const errors = problems.filter(isError);
  const kept = [...errors, ...problems.filter((problem) => !isError(problem))].slice(0, MAX_PROBLEMS);
  return { item: errors.length > 0 ? undefined : item, problems: kept.sort((a, b) => a.line - b.line) };
}

function itemIn(text: string, path: string, collection: Collection, problems: Problem[]): Item | undefined {
  const format = formatOf(path) ?? 'markdown';
  const document = readDocument(text, format);
  for (const problem of document.problems) problems.push(problem);
  if (problems.some(isError)) return undefined;

  const place = placeIn(document, text);
  const content: Fields =
    format === 'jsonl'
      ? { records: recordsIn(document, collection, problems) }
      : fieldsIn(document.fields, collection, place, problems);
  if (problems.some(isError)) return undefined;
  if (format === 'markdown')
    content[collection.text ?? 'body'] = collection.text
      ? document.body.trim()
      : withoutMargins(document.body);

  const identity = { id: collection.idOf(path), path };
  // Named first for the order of the keys, and last so that the file's own `id` and `path` lose.
  const item = Object.assign({ ...identity, ...content }, identity);
  for (const { field, ...finding } of collection.check(item)) {
    problems.push({ line: field === undefined ? document.bodyLine : place.lineOf([field]), ...finding });
  }
  return Object.assign(item, collection.derive(item), identity);
}

/** Editors add and strip blank lines at the edges. The first line's indent may be code, and stays. */
function withoutMargins(body: string): string {
  const firstMark = body.length - body.trimStart().length;
  return body.slice(body.lastIndexOf('\n', firstMark) + 1).trimEnd();
}

function recordsIn(document: Document, collection: Collection, problems: Problem[]): Fields[] {
  return document.records.map(({ value, line }) =>
    fieldsIn(value, collection, { lineOf: () => line, written: () => undefined }, problems),
  );
}

function fieldsIn(typed: unknown, collection: Collection, place: Place, problems: Problem[]): Fields {
  const { schema, lenient } = collection;
  const report = (path: KeyPath, isFatal: boolean, code: string, message: string) =>
    problems.push({ line: place.lineOf(path), severity: isFatal ? 'error' : 'warning', code, message });
  const isStrict = (path: KeyPath) =>
    !lenient.some((field) => spellingOf(field) === spellingOf(String(path[0])));

  let meant = loosen(schema, typed, {
    written: place.written,
    onSwitches: (path) =>
      report(
        path,
        false,
        'field-not-a-list',
        `${nameOf(path)} has only the names set to true; write them as a list`,
      ),
    onTwice: (path, earlier) =>
      report(
        path,
        isStrict(path),
        'field-twice',
        `${nameOf(path)} and ${earlier} are one field; keep one of them`,
      ),
    onNearMiss: (path, field) =>
      report(path, false, 'field-misspelt', `${nameOf(path)} has no effect; rename it if you mean ${field}`),
  });
  let result = schema.safeParse(meant);
  if (!result.success) {
    const leftOut = new Set<unknown>();
    for (const issue of result.error.issues.slice(0, MAX_PROBLEMS * 10)) {
      const path = issue.path as KeyPath;
      const { code, message } = explainIssue(issue, valueAt(meant, path));
      report(path, isStrict(path), code, message);
      if (!isStrict(path)) leftOut.add(path[0]);
    }
    if (leftOut.size === 0 || !isGroup(meant)) return {};
    meant = Object.fromEntries(Object.entries(meant).filter(([key]) => !leftOut.has(key)));
    result = schema.safeParse(meant);
  }
  if (result.success) return { ...(meant as Fields), ...(result.data as Fields) };
  for (const issue of problems.some(isError) ? [] : result.error.issues) {
    const { code, message } = explainIssue(issue, valueAt(meant, issue.path as KeyPath));
    report(issue.path as KeyPath, true, code, message);
  }
  return {};
}

function valueAt(root: unknown, path: KeyPath): unknown {
  return path.reduce((value, key) => (value as Fields | undefined)?.[key], root);
}

function placeIn(document: Document, text: string): Place {
  let lines: string[] | undefined;
  const lineOf = (path: KeyPath) => document.lineOf(asSpelt(document.fields, path));
  const written = (path: KeyPath) => {
    lines ??= text.split(/\r\n?|\n/);
    const key = path.at(-1);
    const opening = typeof key === 'number' ? '- ' : `${key}:`;
    const line = lines[lineOf(path) - 1]?.trim() ?? '';
    const value = line.startsWith(opening)
      ? line.slice(opening.length).split(/\s#/, 1)[0]?.trim()
      : undefined;
    return value !== undefined && TYPED_AS_TEXT.test(value) ? value : undefined;
  };
  return { lineOf, written };
}

/** Turns the schema's names for a field into the file's. */
export function asSpelt(fields: unknown, path: KeyPath): KeyPath {
  let value = fields;
  return path.map((name) => {
    const keys =
      typeof name === 'string' && isGroup(value) && !Object.hasOwn(value, name) ? Object.keys(value) : [];
    const key = keys.find((key) => spellingOf(key) === spellingOf(String(name))) ?? name;
    value = valueAt(value, [key]);
    return key;
  });
}

function whyNotText(bytes: Uint8Array): Problem {
  const problem = (code: string, message: string, line = 1): Problem => ({
    line,
    severity: 'error',
    code,
    message,
  });
  if (bytes.length > MAX_TEXT_BYTES) {
    const sizes = `${inMebibytes(bytes.length)}, and at most ${inMebibytes(MAX_TEXT_BYTES)} is read`;
    return problem('file-too-large', `the file is ${sizes}; move some of it to another file`);
  }
  if (bytes.includes(0)) {
    return problem(
      'file-binary',
      'the file is binary, or in an encoding such as UTF-16; save it as UTF-8 text',
    );
  }
  const [readable = ''] = new TextDecoder().decode(bytes).split('\uFFFD', 1);
  const line = readable.split('\n').length;
  return problem('file-not-utf8', 'the file is not in the UTF-8 encoding; save it as UTF-8', line);
}
