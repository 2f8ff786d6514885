import { USER } from '../../engine/changes/change.ts';

import { inbox } from './note.ts';
import { findNote, type InboxFolder, noteFrom, removeNote, tryToCommit } from './note-file.ts';

/** Removes all of these notes or none, and returns their full ids. */
export async function dismissNotes(folder: InboxFolder, typed: readonly string[]): Promise<string[]> {
  const paths = [...new Set(typed.map((id) => findNote(folder.queue, id)))];
  const ids = paths.map((path) => inbox.idOf(path));
  const summary = ids.length === 1 ? `Dismiss the note ${ids[0]}` : `Dismiss ${ids.length} notes`;
  await folder.queue.change({ author: USER, summary }, async (draft) => {
    for (const path of paths) await removeNote(draft, noteFrom(path, await draft.read(path)));
  });
  await tryToCommit(folder);
  return ids;
}
