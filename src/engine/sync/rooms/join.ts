import * as Y from 'yjs';
import { USER } from '../../changes/change.ts';
import { combine } from '../../changes/combine.ts';
import { type Content, contentOf, textOf } from '../../files/content.ts';
import { CLOSINGS, type Closing } from './closings.ts';
import { docFrom, type RoomDoc, seedOf, textIn } from './room-doc.ts';

export interface Joined {
  refusal?: Closing;
  /** The text of a refused document, to be kept. */
  words?: string;
  notes?: Map<string, Content>;
}

/**
 * Takes in the whole document that a client brings. If the file was changed from outside meanwhile, the two
 * texts are merged by word, since by character one correction made on both sides would be there twice.
 */
export function join(path: string, room: RoomDoc, updates: readonly Uint8Array[], from: unknown): Joined {
  const theirs = readable(updates);
  if (!theirs) return { refusal: CLOSINGS.malformed };
  const [ours, words] = [room.text, textIn(theirs)];
  const seed = seedOf(theirs);
  // A document with no seed was typed in before its first sync, unless its editor filled it from the file.
  if (seed === undefined ? sharesALine(ours, words) : seed !== seedOf(room.doc)) {
    return { refusal: CLOSINGS.otherPast, words };
  }
  const missedFileEdits = room.stored.writers.some(
    (writer) => Y.getState(theirs.store, writer) < Y.getState(room.doc.store, writer),
  );
  const base = seed !== undefined && missedFileEdits ? commonText(room.doc, theirs) : undefined;
  if (!room.apply([Y.encodeStateAsUpdate(theirs)], from)) return { refusal: CLOSINGS.malformed, words };
  if (base === undefined || room.text === ours) return {};
  const loser = { content: contentOf(words), author: USER };
  const { content, notes } = combine(path, contentOf(base), contentOf(ours), loser);
  room.edit(textOf(content.bytes) ?? room.text);
  return { notes };
}

function readable(updates: readonly Uint8Array[]): Y.Doc | undefined {
  try {
    // Through a second encoding, so that reading the document later cannot throw.
    return docFrom([Y.encodeStateAsUpdate(docFrom(updates))]);
  } catch {
    return undefined;
  }
}

function sharesALine(a: string, b: string): boolean {
  const linesOf = (text: string) => text.split('\n').map((line) => line.trim());
  const lines = new Set(linesOf(a));
  return linesOf(b).some((line) => line !== '' && lines.has(line));
}

/** What both documents have received, less what both have deleted. */
function commonText(ours: Y.Doc, theirs: Y.Doc): string {
  const [a, b] = [Y.snapshot(ours), Y.snapshot(theirs)];
  const received = new Map([...a.sv].map(([id, clock]) => [id, Math.min(clock, b.sv.get(id) ?? 0)]));
  const deleted = Y.createDeleteSet();
  for (const [id, ranges] of a.ds.clients) {
    const shared = intersect(ranges, b.ds.clients.get(id) ?? []);
    if (shared.length > 0) deleted.clients.set(id, shared);
  }
  const parts: { insert: unknown }[] = ours.getText('text').toDelta(Y.createSnapshot(deleted, received));
  return parts.map(({ insert }) => (typeof insert === 'string' ? insert : '')).join('');
}

interface Range {
  clock: number;
  len: number;
}

/** Both lists ascend. */
function intersect(left: Range[], right: Range[]): Range[] {
  const shared: Range[] = [];
  for (let i = 0, j = 0; ; ) {
    const [a, b] = [left[i], right[j]];
    if (!a || !b) return shared;
    const [clock, end] = [Math.max(a.clock, b.clock), Math.min(a.clock + a.len, b.clock + b.len)];
    if (clock < end) shared.push({ clock, len: end - clock });
    if (end === a.clock + a.len) i++;
    else j++;
  }
}
