import { z } from 'zod';
import { readDocument } from '../../../engine/documents/document.ts';
import { composeMarkdown } from '../../../engine/documents/patch.ts';
import { CrewfoldError } from '../../../engine/errors.ts';
import { bytesOf, textOf } from '../../../engine/files/content.ts';
import { spellingOf } from '../../../engine/views/loose-values.ts';
import { Fact, facts } from '../fact.ts';
import { factIn } from '../write.ts';
import { withValuesAsWritten } from './as-written.ts';

export const FORMAT = 'crewfold-memory';

/** A fact as `list facts` gives it. `shadowed` has its own fields named like the first four. */
export const Entry = z.looseObject({
  id: z.string().optional(),
  path: z.string(),
  group: z.string().optional(),
  text: z.string(),
  shadowed: z.record(z.string(), z.unknown()).optional(),
});
export type Entry = z.infer<typeof Entry> & Partial<Fact>;

/** What is no readable fact: an attachment, or a broken file. */
export const OtherFile = z.object({ path: z.string(), base64: z.base64() });

export interface Archive {
  facts: Entry[];
  files: z.infer<typeof OtherFile>[];
}

const IDENTITY = ['id', 'path', 'group', 'text', 'shadowed'];

/** Undefined unless the file is a fact that can be read. */
export function entryOf(path: string, bytes: Uint8Array): Entry | undefined {
  const item = facts.matches(path) ? factIn(path, bytes) : undefined;
  if (!item) return undefined;
  const { fields, body } = readDocument(withValuesAsWritten(textOf(bytes) ?? ''), 'markdown');
  const read = Object.entries(item).filter(([key, value]) => key in Fact.shape && value !== undefined);
  const spelt = new Set(['private', ...read.map(([key]) => spellingOf(key))]);
  // A value that the schema leaves out, such as an ambiguous date, is kept as it was written.
  const rest = Object.entries(fields).filter(([key]) => !spelt.has(spellingOf(key)));
  const shadowed = rest.filter(([key]) => IDENTITY.includes(key));
  return {
    id: item.id,
    path,
    group: item.group,
    ...Object.fromEntries([...read, ...rest.filter(([key]) => !IDENTITY.includes(key))]),
    ...(shadowed.length > 0 && { shadowed: Object.fromEntries(shadowed) }),
    text: body.replace(/^\n+/, '').trimEnd(),
  };
}

export function archiveOf(files: Map<string, Uint8Array>): Archive {
  const archive: Archive = { facts: [], files: [] };
  for (const [path, bytes] of files) {
    const entry = entryOf(path, bytes);
    if (entry) archive.facts.push(entry);
    else archive.files.push({ path, base64: Buffer.from(bytes).toString('base64') });
  }
  return archive;
}

export function fileOf(entry: z.infer<typeof Entry> | z.infer<typeof OtherFile>): Uint8Array {
  if (!('text' in entry)) return Buffer.from(entry.base64, 'base64');
  const { id: _id, path: _path, group: _group, text, shadowed, ...fields } = entry;
  return bytesOf(composeMarkdown({ ...fields, ...shadowed }, `${text}\n`));
}

export const toJson = (archive: Archive): string =>
  `${JSON.stringify({ format: FORMAT, version: 1, ...archive }, null, 2)}\n`;

const Envelope = z.object({
  format: z.literal(FORMAT),
  version: z.literal(1),
  facts: z.array(z.unknown()),
  files: z.array(z.unknown()).default([]),
});

/** Each record with its place, not yet checked. */
export function fromJson(name: string, text: string): [from: string, record: unknown][] {
  const { fields, problems } = readDocument(text, 'json');
  const error = problems.find(({ severity }) => severity === 'error');
  if (error)
    throw new CrewfoldError('usage', 'not-an-export', `${name} is not valid JSON at line ${error.line}.`);
  const envelope = Envelope.safeParse(fields);
  if (!envelope.success) {
    const message = `${name} is no export: it needs "format": "${FORMAT}", "version": 1 and a list of "facts".`;
    throw new CrewfoldError('usage', 'not-an-export', message);
  }
  return (['facts', 'files'] as const).flatMap((list) =>
    envelope.data[list].map((record, at): [string, unknown] => [`${name}:${list}[${at}]`, record]),
  );
}

/** The parser's own message would quote the text, which may hold a secret. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
