import { type Draft, USER } from '../../engine/changes/change.ts';
import { setAside } from '../../engine/changes/set-aside.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { type Content, textOf } from '../../engine/files/content.ts';
import { tokensOf } from '../../engine/merge/words.ts';

import { inbox } from './note.ts';
import { findNote, type InboxFolder, noteFrom, removeNote, tryToCommit } from './note-file.ts';
import { otherSideIn } from './other-side.ts';
import { putBack } from './put-back.ts';
import { earlierVersion, whereaboutsOf } from './whereabouts.ts';

export interface Restored {
  id: string;
  path: string;
  status: 'changed' | 'added' | 'unchanged';
  /** The id of the note that keeps what was replaced. */
  replaced: string | null;
}

/** Puts what a note holds into today's file, and removes the note, in one change. */
export async function restoreNote(folder: InboxFolder, typed: string): Promise<Restored> {
  const path = findNote(folder.queue, typed);
  const summary = `Restore the note ${inbox.idOf(path)}`;
  await tryToCommit(folder);
  const restored = await folder.queue.change({ author: USER, summary }, (draft) =>
    restore(folder, draft, path),
  );
  await tryToCommit(folder);
  return restored;
}

async function restore(folder: InboxFolder, draft: Draft, notePath: string): Promise<Restored> {
  const read = async (path: string) => {
    const [content, refusal] = [await draft.read(path), folder.queue.refusal(path)];
    if (refusal) throw new CrewfoldError('failed', 'left-out', `Nothing was restored. ${refusal}`);
    return content;
  };
  const note = noteFrom(notePath, await draft.read(notePath));
  const side = await otherSideIn(note, draft);
  const { path, last } = (await read(side.file))
    ? { path: side.file, last: undefined }
    : await whereaboutsOf(folder, side.file, side.kept);
  const current = await read(path);
  const today = current ?? last;
  const earlier = today?.hash === side.kept ? today : await earlierVersion(folder.history, path, side.kept);
  const content = putBack(note, side, { path, today, earlier });

  draft.write(path, content.bytes, { executable: (today ?? content).executable });
  await removeNote(draft, note);
  const notes =
    current && !folder.history?.holds(current.hash) && !holdsAllOf(content, current)
      ? [...setAside({ kind: 'replaced', path, author: USER, kept: content, other: current })]
      : [];
  for (const [at, { bytes }] of notes) draft.write(at, bytes);
  const [replaced = null] = notes.flatMap(([at]) => (inbox.matches(at) ? [inbox.idOf(at)] : []));
  const status = !current ? 'added' : current.hash === content.hash ? 'unchanged' : 'changed';
  return { id: note.id, path, status, replaced };
}

/** Whether every word and sign of `earlier` is still there, in order. */
function holdsAllOf(content: Content, earlier: Content): boolean {
  const [tokens, wanted] = [content, earlier].map(({ bytes }) => {
    const text = textOf(bytes);
    return text === undefined ? undefined : tokensOf(text).flatMap((token) => token.text.trim() || []);
  });
  if (!tokens || !wanted) return content.hash === earlier.hash;
  let found = 0;
  for (const token of tokens) if (token === wanted[found]) found++;
  return found === wanted.length;
}
