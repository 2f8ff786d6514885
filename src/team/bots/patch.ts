import { formatOf, readDocument } from '../../engine/documents/document.ts';
import { patchFields } from '../../engine/documents/patch.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { bytesOf, textOf } from '../../engine/files/content.ts';
import { checkEdit } from '../../engine/set-fields.ts';
import { asSpelt } from '../../engine/views/read-item.ts';
import type { Work } from './operation.ts';

/** The text of a file that is about to be changed. Refuses one that cannot be read, and whose view is thus behind. */
export async function textToChange({ team, draft }: Work, path: string): Promise<string> {
  const content = await draft.read(path);
  if (!content) throw new CrewfoldError('not-found', 'no-file', `There is no file ${path}.`);
  const error = team.views.problemsIn(path, content.bytes).find(({ severity }) => severity === 'error');
  if (!error) return textOf(content.bytes) ?? '';
  throw new CrewfoldError(
    'failed',
    'unreadable-file',
    `Fix ${path} first; line ${error.line}: ${error.message}`,
  );
}

/** Changes only the bytes of these fields, under the file's own spelling of their dotted keys. */
export async function patch(work: Work, path: string, fields: Record<string, unknown>): Promise<void> {
  if (Object.keys(fields).length === 0) return;
  const [text, format] = [await textToChange(work, path), formatOf(path) ?? 'markdown'];
  const written = readDocument(text, format).fields;
  const edits = Object.entries(fields).map(([key, value]) => ({
    key: asSpelt(written, key.split('.')).map(String),
    value,
  }));
  const after = bytesOf(patchFields(text, format, edits));
  checkEdit(work.team.views, path, bytesOf(text), after);
  work.draft.write(path, after);
}

export function removeFolder({ team, draft }: Work, folder: string): void {
  for (const path of team.queue.pathsWithin(folder)) draft.remove(path);
}
