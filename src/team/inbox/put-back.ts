import { CrewfoldError } from '../../engine/errors.ts';
import { type Content, contentOf, textOf } from '../../engine/files/content.ts';
import { areExcerptsOf, type Excerpt, fillIn } from '../../engine/merge/excerpts.ts';
import { mergeContent, type Overlap } from '../../engine/merge/merge.ts';
import type { NoteFile } from './note-file.ts';
import { brokenNote, type OtherSide } from './other-side.ts';

const MAX_SHOWN = { overlaps: 5, characters: 200 };

export interface Target {
  readonly path: string;
  /** None if the file is gone, and nothing is known of it. */
  readonly today: Content | undefined;
  /** The file as it was when the note was left, if that is known. */
  readonly earlier: Content | undefined;
}

/** Today's file with the other side in it, and every edit made since. Throws if it cannot have both. */
export function putBack(note: NoteFile, side: OtherSide, { path, today, earlier }: Target): Content {
  const refuse = (cause: string, overlaps: Overlap[] = []) => laterWork(note, path, cause, overlaps);
  let sides: { before: Content; after: Content };
  if ('copy' in side) {
    // A note that does not say what was kept gives no way to tell later edits from it.
    if (!today || !side.kept || today.hash === side.copy.hash) return side.copy;
    if (!earlier)
      throw refuse('has changed since the note was left, and the note holds a whole other version');
    sides = { before: earlier, after: side.copy };
  } else {
    if (!today) return recreated(note, side, side.excerpts);
    const text = textOf((earlier ?? today).bytes);
    if (text === undefined) throw refuse('is no longer text');
    if (earlier && !areExcerptsOf(text, side.excerpts))
      throw brokenNote(note, 'its diff does not fit the file that it was taken from');
    const whole = fillIn(text, side.excerpts);
    if (!whole) throw refuse('has changed so much that the place of these words cannot be told');
    sides = { before: earlier ?? contentOf(whole.before), after: contentOf(whole.after) };
  }
  const { content, overlaps } = mergeContent(path, sides.before, today, sides.after);
  if (overlaps.length > 0) throw refuse('has been edited since in the same place', overlaps);
  return { ...content, executable: today.executable };
}

/** The diff of a short file holds all of it. */
function recreated(note: NoteFile, { file, kept }: OtherSide, excerpts: Excerpt[]): Content {
  const whole = (side: 'before' | 'after') => contentOf(excerpts.flatMap((lines) => lines[side]).join(''));
  if (whole('before').hash === kept) return whole('after');
  const message = `${file} is gone, and the note holds only a part of it. Bring the file back, or run \`crewfold set ${note.path} file=<path>\` if it has moved.`;
  throw new CrewfoldError('not-found', 'no-file', message);
}

function laterWork({ id }: NoteFile, path: string, cause: string, overlaps: Overlap[]): CrewfoldError {
  const quote = (text: string) => JSON.stringify(text.trim().slice(0, MAX_SHOWN.characters).toWellFormed());
  const message = [
    `${path} ${cause}, so nothing was restored.`,
    ...overlaps
      .slice(0, MAX_SHOWN.overlaps)
      .map(
        ({ line, ours, theirs }) =>
          `${path}:${line}\n  today:    ${quote(ours)}\n  the note: ${quote(theirs)}`,
      ),
    `Copy what you want from \`crewfold inbox show ${id}\`, and then dismiss the note.`,
  ];
  return new CrewfoldError('conflict', 'restore-overlap', message.join('\n\n'), { path, overlaps });
}
