import type { Content } from '../files/content.ts';
import { mergeContent } from '../merge/merge.ts';
import type { Author } from './change.ts';
import { setAside } from './set-aside.ts';

export interface Combined {
  content: Content;
  /** Inbox files, to be written in the same change. Empty unless the edits overlapped. */
  notes: Map<string, Content>;
}

/** Merges two edits of one file. Where they overlap `winner` stays, and the loser's side becomes a note. */
export function combine(
  path: string,
  base: Content | undefined,
  winner: Content,
  loser: { content: Content; author: Author },
): Combined {
  const { content, overlaps } = mergeContent(path, base, winner, loser.content);
  if (overlaps.length === 0) return { content, notes: new Map() };
  const other = mergeContent(path, base, loser.content, winner).content;
  return { content, notes: setAside({ kind: 'overlap', path, author: loser.author, kept: content, other }) };
}
