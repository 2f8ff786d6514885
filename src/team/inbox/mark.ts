import { USER } from '../../engine/changes/change.ts';
import { patch } from '../bots/patch.ts';
import type { Team } from '../team.ts';
import { inbox } from './note.ts';
import { findNote } from './note-file.ts';

/** Marks these notes, or else all that can be read. The mark is a field of the note, so every device has it. */
export function markNotes(
  team: Team,
  typed: readonly string[] | undefined,
  read: boolean,
): Promise<string[]> {
  const notes = team.views.collection('inbox');
  const broken = new Set(
    team.views.diagnostics('inbox').flatMap((it) => (it.severity === 'error' ? it.path : [])),
  );
  const paths =
    typed?.map((id) => findNote(team.queue, id)) ??
    notes.list().flatMap(({ path }) => (broken.has(path) ? [] : path));
  return team.queue.change({ author: USER }, async (draft) => {
    const changing = [...new Set(paths)].filter(
      (path) => (notes.get(inbox.idOf(path))?.read ?? false) !== read,
    );
    for (const path of changing) await patch({ team, draft }, path, { read: read || undefined });
    return changing.map((path) => inbox.idOf(path));
  });
}
