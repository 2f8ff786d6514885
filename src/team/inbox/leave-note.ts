import type { z } from 'zod';
import type { Draft } from '../../engine/changes/change.ts';
import { composeMarkdown } from '../../engine/documents/patch.ts';
import { contentOf } from '../../engine/files/content.ts';
import { shortId } from '../names.ts';
import type { Note } from './note.ts';

type Fields = z.input<typeof Note> & { kind: string; title: string };

/** Notes with the same `key` on one day are one note. Returns its path. */
export function leaveNote(draft: Draft, fields: Fields, body: string, key?: string): string {
  const created = fields.created ?? new Date().toISOString();
  const name = key ? contentOf(key).hash.slice(0, 8) : shortId(8);
  const path = `inbox/${created.slice(0, 10)}-${fields.kind}-${name}.md`;
  draft.write(
    path,
    composeMarkdown({ ...fields, created }, `${body.replaceAll('\0', '\ufffd').trimEnd()}\n`),
  );
  return path;
}
