import { type Content, textOf } from '../files/content.ts';
import { textEdits } from '../merge/edits.ts';
import { mergeContent } from '../merge/merge.ts';
import { dropsWrite, shareKept } from '../merge/stale-save.ts';
import { type Author, type Cause, USER } from './change.ts';
import { type Combined, combine } from './combine.ts';
import { setAside } from './set-aside.ts';

/** So soon after a write nobody has read it, and a save that lacks it cannot mean to drop it. */
const UNREAD_FOR_MS = 2000;
const WRITES_PER_FILE = 8;
const MAX_BYTES = 16 * 1024 * 1024;

interface Write {
  /** What the write replaced, and so what an open editor may still hold. */
  earlier: Content;
  author: Author;
  /** The user asked for just this write, as with `set` or `undo`, and so knows of it without reading it. */
  asked: boolean;
  at: number;
}

/** Remembers what Crewfold wrote over, to recognise a save from an editor that never saw the write. */
export class RecentWrites {
  private readonly writes = new Map<string, Write[]>();
  private bytes = 0;

  constructor(private readonly now: () => number) {}

  add(path: string, earlier: Content, { author, summary }: Cause): void {
    const asked = author.name === USER.name && summary !== undefined;
    const writes = [...this.forget(path), { earlier, author, asked, at: this.now() }];
    if (writes.length > WRITES_PER_FILE) writes.splice(shortestLived(writes), 1);
    this.writes.set(path, writes);
    this.bytes += sizeOf(writes);
    for (const oldest of this.writes.keys()) {
      if (this.bytes <= MAX_BYTES) break;
      this.forget(oldest);
    }
  }

  forget(path: string): Write[] {
    const writes = this.writes.get(path) ?? [];
    this.writes.delete(path);
    this.bytes -= sizeOf(writes);
    return writes;
  }

  /** What a save amounts to: itself, unless it drops writes that its editor never saw. */
  interpret(path: string, current: Content, save: Content): Combined {
    const dropped = this.droppedBy(path, current, save);
    const isUnread = ({ at, asked }: Write) => this.now() - at <= UNREAD_FOR_MS && !asked;
    const first = dropped.find(isUnread);
    const unread =
      first && !corrects(dropped.at(-1), current, save) && !mayReword(first, current, save)
        ? first
        : undefined;
    const result = unread
      ? combine(path, unread.earlier, save, { content: current, author: unread.author })
      : { content: save, notes: new Map<string, Content>() };
    const [oldest] = dropped;
    if (!oldest || oldest === unread) return result;
    const other = mergeContent(path, oldest.earlier, current, save).content;
    const note = setAside({ kind: 'stale-save', path, author: oldest.author, kept: result.content, other });
    return { content: result.content, notes: note };
  }

  /** The latest writes, oldest first, of which the save holds nothing. */
  private droppedBy(path: string, current: Content, save: Content): Write[] {
    const writes = this.writes.get(path) ?? [];
    // Going back to exactly an earlier version is a revert, and is meant.
    if (writes.length === 0 || writes.some(({ earlier }) => earlier.hash === save.hash)) return [];
    const saved = textOf(save.bytes);
    const dropped: Write[] = [];
    let written = textOf(current.bytes);
    for (const write of writes.toReversed()) {
      const earlier = textOf(write.earlier.bytes);
      if (saved === undefined || written === undefined || earlier === undefined) break;
      if (!dropsWrite(earlier, written, saved)) break;
      dropped.unshift(write);
      written = earlier;
    }
    // Typing in a room is written a letter at a time, and only all of it together shows as dropped.
    const latest = textOf(current.bytes);
    if (saved === undefined || latest === undefined) return dropped;
    const first = writes.slice(0, writes.length - dropped.length).find((write) => {
      const earlier = textOf(write.earlier.bytes);
      return earlier !== undefined && dropsWrite(earlier, latest, saved);
    });
    return first ? [first, ...dropped] : dropped;
  }
}

/** With half of the write's words there, merging might double them. A note neither doubles nor loses. */
function mayReword({ earlier }: Write, current: Content, save: Content): boolean {
  const [before = '', written = '', saved = ''] = [earlier, current, save].map(({ bytes }) => textOf(bytes));
  return shareKept(before, written, saved) >= 0.5;
}

/** The save has other words just where the write put its own within a line: a script's correction of them. */
function corrects(write: Write | undefined, current: Content, save: Content): boolean {
  if (!write) return false;
  const earlier = textOf(write.earlier.bytes) ?? '';
  const [written, saved] = [current, save].map(({ bytes }) => {
    const [edit, another] = textEdits(earlier, textOf(bytes) ?? '');
    return edit && !another && edit.remove === 0 && !edit.insert.includes('\n') ? edit.at : undefined;
  });
  return written !== undefined && written === saved;
}

/** The version that was on disk for the shortest time is the least likely to be in an editor. Never the first. */
function shortestLived(writes: Write[]): number {
  const lives = writes.slice(1, -1).map(({ at }, index) => at - (writes[index]?.at ?? at));
  return 1 + lives.indexOf(Math.min(...lives));
}

const sizeOf = (writes: Write[]) => writes.reduce((sum, { earlier }) => sum + earlier.bytes.length, 0);
