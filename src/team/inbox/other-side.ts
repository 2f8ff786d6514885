import type { Draft } from '../../engine/changes/change.ts';
import { readDiff } from '../../engine/changes/note-diff.ts';
import { isLossKind } from '../../engine/changes/set-aside.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Content, ContentHash } from '../../engine/files/content.ts';
import { pathFault } from '../../engine/files/paths.ts';
import type { Excerpt } from '../../engine/merge/excerpts.ts';
import { copyOf, type NoteFile } from './note-file.ts';

/** What a note has set aside. */
export type OtherSide = {
  readonly file: string;
  /** What the file held when the note was left, if the note says. */
  readonly kept: ContentHash | undefined;
} & ({ readonly copy: Content } | { readonly excerpts: Excerpt[] });

export async function otherSideIn(note: NoteFile, draft: Draft): Promise<OtherSide> {
  if (!note.fields) throw brokenNote(note, 'its frontmatter cannot be read');
  const { kind, file, kept, copy } = note.fields;
  if (!isLossKind(kind)) {
    const message = `${note.id} holds no edit to restore. \`crewfold inbox dismiss ${note.id}\` removes it.`;
    throw new CrewfoldError('failed', 'nothing-to-restore', message);
  }
  if (typeof file !== 'string') throw brokenNote(note, 'it names no `file`');
  const fault = file === note.path || file === copy ? 'it is part of the note' : pathFault(file);
  if (fault) throw brokenNote(note, `its \`file\` cannot be used, as ${fault}`);
  const about = { file, kept: typeof kept === 'string' ? kept : undefined };

  if (copy === undefined) {
    const excerpts = readDiff(note.text);
    if (!excerpts) throw brokenNote(note, 'its diff is missing, or has gained or lost lines');
    return { ...about, excerpts };
  }
  const path = copyOf(note);
  const content = path && (await draft.read(path));
  if (!content) throw brokenNote(note, `its \`copy\` is not a readable file in inbox/${note.id}/`);
  return { ...about, copy: content };
}

export function brokenNote({ path }: NoteFile, cause: string): CrewfoldError {
  const message = `${path} cannot be restored: ${cause}. Put the note back as it was, or copy what you want by hand and dismiss it.`;
  return new CrewfoldError('failed', 'broken-note', message);
}
