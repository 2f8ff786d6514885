import { formatOf } from '../documents/document.ts';
import { type Content, textOf } from '../files/content.ts';
import { mergeContent } from '../merge/merge.ts';
import type { Author } from './change.ts';
import { setAside } from './set-aside.ts';

export interface Combined {
  content: Content;
  /** Inbox files, to be written in the same change. Empty unless the edits overlapped. */
  notes: Map<string, Content>;
}

interface Loser {
  content: Content;
  author: Author;
}

/** Merges two edits of one file. Where they overlap `winner` stays, and the loser's side becomes a note. */
export function combine(path: string, base: Content | undefined, winner: Content, loser: Loser): Combined {
  const { content, overlaps } = mergeContent(path, base, winner, loser.content);
  if (overlaps.length === 0) return { content, notes: new Map() };
  const other = mergeContent(path, base, loser.content, winner).content;
  return { content, notes: setAside({ kind: 'overlap', path, author: loser.author, kept: content, other }) };
}

/** For two files of one path that have no known past in common. Only appended records can be merged then. */
export function combineWithoutBase(path: string, winner: Content, loser: Loser): Combined {
  const eitherIsEmpty = winner.bytes.length === 0 || loser.content.bytes.length === 0;
  if (eitherIsEmpty || winner.hash === loser.content.hash || formatOf(path) === 'jsonl') {
    return combine(path, undefined, winner, loser);
  }
  if (holdsEveryLine(winner, loser.content)) return { content: winner, notes: new Map() };
  const notes = setAside({
    kind: 'two-versions',
    path,
    author: loser.author,
    kept: winner,
    other: loser.content,
  });
  return { content: winner, notes };
}

/** The other is then only an older copy, with nothing to keep. */
function holdsEveryLine(kept: Content, other: Content): boolean {
  const [lines, others] = [kept, other].map(({ bytes }) => textOf(bytes)?.split('\n'));
  if (!lines || !others) return false;
  let next = 0;
  for (const line of others.filter(Boolean)) {
    next = lines.indexOf(line, next) + 1;
    if (next === 0) return false;
  }
  return true;
}
