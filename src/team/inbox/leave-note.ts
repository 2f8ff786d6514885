import type { z } from 'zod';
import type { Draft } from '../../engine/changes/change.ts';
import { composeMarkdown } from '../../engine/documents/patch.ts';
import { contentOf } from '../../engine/files/content.ts';
import { shortId } from '../names.ts';
import type { Note } from './note.ts';

type Fields = z.input<typeof Note> & { kind: string; title: string };

const TITLE_CHARACTERS = 80;

export const notePath = ({ kind, created }: { kind: string; created: string }, key?: string): string =>
  `inbox/${created.slice(0, 10)}-${kind}-${key ? contentOf(key).hash.slice(0, 8) : shortId(8)}.md`;

/** Notes with the same `key` on one day are one note. Returns its path. */
export function leaveNote(draft: Draft, fields: Fields, body: string, key?: string): string {
  const dated = { ...fields, created: fields.created ?? new Date().toISOString() };
  const path = notePath(dated, key);
  draft.write(path, composeMarkdown(dated, `${body.replaceAll('\0', '\ufffd').trimEnd()}\n`));
  return path;
}

/** The start of a text's first line. */
export function titleFrom(text: string): string {
  const line = /[^\s#>*].*/.exec(text)?.[0].replaceAll('\0', '') ?? '';
  return line.length > TITLE_CHARACTERS ? `${line.slice(0, TITLE_CHARACTERS).toWellFormed()}…` : line;
}
