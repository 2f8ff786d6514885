import type { Problem } from '../diagnostic.ts';
import { CrewfoldError } from '../errors.ts';
import { type Document, type Format, readDocument } from './document.ts';
import { findFrontmatter } from './frontmatter.ts';
import { readJsonTree } from './json.ts';
import { normalize } from './lines.ts';
import { applyEdits, type FieldEdit } from './patching/edits.ts';
import { spliceJson } from './patching/json.ts';
import { YamlSplicer } from './patching/yaml.ts';
import { applySplices, insertion } from './splice.ts';
import { type Fields, sameValue } from './values.ts';
import { readYamlTree } from './yaml/read.ts';

export { parseValue } from './patching/typed-value.ts';
export type { FieldEdit };

/**
 * Changes only the bytes that must change. The result is read back, and returned only if the edits
 * and nothing else took effect. Throws `CrewfoldError` otherwise, and for a file that cannot be read.
 */
export function patchFields(text: string, format: Format, edits: readonly FieldEdit[]): string {
  if (format === 'jsonl') {
    throw new CrewfoldError(
      'usage',
      'impossible-edit',
      'A JSON lines file has records, and no fields to set.',
    );
  }
  const before = readDocument(text, format);
  const fault = errorIn(before);
  if (fault) {
    const message = `The file cannot be read, so it is left as it is. Line ${fault.line}: ${fault.message}.`;
    throw new CrewfoldError('failed', 'unreadable-file', message, fault);
  }
  const fields = applyEdits(before.fields, edits);
  if (sameValue(fields, before.fields)) return text;

  let reason = 'another field would change with it, as through a YAML anchor; edit the file by hand';
  for (const patched of format === 'json' ? patchJson(text, fields) : patchMarkdown(text, fields)) {
    const after = readDocument(patched, format);
    const intact = after.body === before.body && (before.problems.length > 0 || after.problems.length === 0);
    const error = errorIn(after);
    if (error) reason = `the file could then not be read (${error.message})`;
    else if (intact && sameValue(after.fields, fields)) return patched;
  }
  const keys = edits.slice(0, 5).map(({ key }) => key.join('.'));
  throw new CrewfoldError('failed', 'unsafe-edit', `Cannot change ${keys.join(', ')}: ${reason}.`);
}

/** A new file that reads back as these fields and this body. Undefined fields are left out. */
export function composeMarkdown(fields: Record<string, unknown>, body: string): string {
  const edits = Object.entries(fields).map(([key, value]) => ({ key: [key], value }));
  const head = patchFields(EMPTY_FRONTMATTER, 'markdown', edits);
  // Empty fences are needed only to keep a body from being taken for frontmatter.
  const bare = head === EMPTY_FRONTMATTER && readDocument(body, 'markdown').body === normalize(body);
  return bare ? body : head + body;
}

const EMPTY_FRONTMATTER = '---\n---\n';

function errorIn(document: Document): Problem | undefined {
  return document.problems.find(({ severity }) => severity === 'error');
}

function* patchJson(text: string, fields: Fields): Iterable<string> {
  const source = normalize(text);
  yield applySplices(text, spliceJson(source, readJsonTree(source, []), fields));
}

/** First in the file's own style, then in the plainest one. */
function* patchMarkdown(original: string, fields: Fields): Iterable<string> {
  const hasFences = findFrontmatter(normalize(original)) !== undefined;
  const text = hasFences ? original : applySplices(original, [insertion(0, EMPTY_FRONTMATTER)]);
  const source = normalize(text);
  const { from = 0, to = 0 } = findFrontmatter(source) ?? {};
  const root = readYamlTree(source, from, to, []);
  for (const oneLine of [false, true]) {
    yield applySplices(text, new YamlSplicer(source, root, oneLine).splices(fields, to));
  }
}
