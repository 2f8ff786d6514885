import type { ChangeQueue, Draft } from '../../engine/changes/change.ts';
import type { Folder } from '../../engine/changes/folder.ts';
import { readDocument } from '../../engine/documents/document.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { type Content, textOf } from '../../engine/files/content.ts';
import { parentOf, pathFault } from '../../engine/files/paths.ts';
import type { History } from '../../engine/history/history.ts';
import { inbox } from './note.ts';

const MAX_NAMED = 5;

/** All that the inbox needs of an open folder, so that it works on any device. */
export interface InboxFolder {
  readonly queue: Folder;
  readonly history?: History | undefined;
}

/** A note as it is on disk. The view has no exact bytes, and shows a broken note's last good value. */
export interface NoteFile {
  readonly id: string;
  readonly path: string;
  readonly text: string;
  /** None if the note cannot be read. */
  readonly fields: Record<string, unknown> | undefined;
}

/** The path of the one note whose id, or the last part of whose id, starts with `typed`. */
export function findNote(queue: ChangeQueue, typed: string): string {
  const paths = [...queue.files.keys()].filter((path) => inbox.matches(path)).sort();
  const exact = paths.find((path) => path === typed || inbox.idOf(path) === typed);
  if (exact) return exact;
  const fits = (id: string) => id.startsWith(typed) || id.slice(id.lastIndexOf('-') + 1).startsWith(typed);
  const matches = paths.filter((path) => fits(inbox.idOf(path)));
  const [only] = matches;
  if (!only) throw noNote(typed);
  if (matches.length === 1) return only;
  const ids = matches.map((path) => inbox.idOf(path));
  const named = ids.slice(0, MAX_NAMED).join(', ');
  const message = `"${typed}" fits ${ids.length} notes, such as ${named}. Give more of the id.`;
  throw new CrewfoldError('usage', 'ambiguous-note', message, { ids });
}

export function noteFrom(path: string, content: Content | undefined): NoteFile {
  const id = inbox.idOf(path);
  if (!content) throw noNote(id);
  const text = textOf(content.bytes);
  const document = text === undefined ? undefined : readDocument(text, 'markdown');
  const broken = document?.problems.some(({ severity }) => severity === 'error');
  return { id, path, text: text ?? '', fields: broken ? undefined : document?.fields };
}

/** Only a file in the note's own folder counts, so that no note can have another file read or removed. */
export function copyOf({ id, path, fields }: NoteFile): string | undefined {
  const copy = fields?.copy;
  const isOwn = typeof copy === 'string' && !pathFault(copy) && parentOf(copy) === `${parentOf(path)}/${id}`;
  return isOwn ? copy : undefined;
}

export async function removeNote(draft: Draft, note: NoteFile): Promise<void> {
  const copy = copyOf(note);
  if (copy && (await draft.read(copy))) draft.remove(copy);
  draft.remove(note.path);
}

/** A commit that fails is tried again, and must not make a finished change look as if it had failed. */
export async function tryToCommit({ history }: InboxFolder): Promise<void> {
  await history?.commitPending().catch(() => {});
}

const noNote = (id: string) =>
  new CrewfoldError('not-found', 'no-note', `There is no note "${id}". \`crewfold inbox\` lists them.`);
