import { type Content, sameVersion, textOf } from '../files/content.ts';
import { pairRenames } from '../files/renames.ts';
import type { Sighting } from '../files/survey.ts';
import { dropsWrite } from '../merge/stale-save.ts';
import { type FileChange, USER } from './change.ts';
import { type Combined, combine, combineWithoutBase } from './combine.ts';
import type { Ledger, Sighted } from './ledger.ts';
import type { RecentWrites } from './recent-writes.ts';
import { setAside } from './set-aside.ts';

/** What was found at a path, and what the ledger had there. */
export interface Save {
  path: string;
  seen: Sighting;
  known: Content | undefined;
}

/** Disks keep or lose whole blocks, so a file that is cut off anywhere else was edited. */
const BLOCK_BYTES = 512;

/** Too like a real name to be ignored, but worth a short wait. */
const SED_TEMPORARY = /(^|\/)sed\w{6}$/;

/** A missing file, an empty one or a cut-off copy of the last content is what an editor leaves mid-save. */
export function mayBeHalfSaved({ path, seen, known }: Save): boolean {
  if (seen === 'left-out') return false;
  if (!seen) return known !== undefined;
  if (!known && SED_TEMPORARY.test(path)) return true;
  if (seen.bytes.length === 0) return known?.bytes.length !== 0;
  return known !== undefined && seen.bytes.length < known.bytes.length && startsWith(known.bytes, seen.bytes);
}

function startsWith(bytes: Uint8Array, start: Uint8Array): boolean {
  for (let at = start.length - 1; at >= 0; at--) if (bytes[at] !== start[at]) return false;
  return true;
}

/** What a loss of power leaves of a file that was not flushed: its start, with zeros where blocks are missing. */
function isTornCopy({ bytes, large }: Content, whole: Content): boolean {
  if (
    large ||
    bytes.length > whole.bytes.length ||
    (bytes.length % BLOCK_BYTES !== 0 && bytes.length < whole.bytes.length)
  )
    return false;
  return bytes.every((byte, at) => byte === 0 || byte === whole.bytes[at]);
}

/** Which new files among the saves are missing files under another name. */
export function findRenames(saves: Save[], missing: string[], ledger: Ledger): Map<string, string> {
  const created = saves.flatMap(({ path, seen, known }) =>
    typeof seen === 'object' && !known ? [{ path, hash: seen.hash }] : [],
  );
  return pairRenames(
    created,
    missing.map((path) => ({ path, hash: ledger.files.get(path)?.hash ?? '' })),
  );
}

/** Turns saves into a change. Each is merged from its base: what was last on this disk. */
export function changeFrom(
  saves: Save[],
  renames: Map<string, string>,
  ledger: Ledger,
  recent: RecentWrites | undefined,
): { files: FileChange[]; disk: Map<string, Sighted> } {
  const files: FileChange[] = [];
  const disk = new Map<string, Sighted>();
  for (const { path, seen, known } of saves) {
    disk.set(path, seen === 'left-out' ? undefined : seen);
    if (seen === 'left-out') {
      if (known) files.push({ path, before: known, after: undefined, leftOut: true });
      continue;
    }
    const { content, notes } = outcomeOf(path, seen, known, ledger, recent);
    if (!sameVersion(content, known))
      files.push({ path, before: known, after: content, from: renames.get(path) });
    for (const [notePath, after] of notes ?? []) {
      files.push({ path: notePath, before: undefined, after });
      disk.set(notePath, undefined);
    }
  }
  return { files, disk };
}

function outcomeOf(
  path: string,
  seen: Content | undefined,
  known: Content | undefined,
  ledger: Ledger,
  recent: RecentWrites | undefined,
): Partial<Combined> {
  const debt = ledger.debts.get(path);
  if (!debt) return seen && known && recent ? recent.interpret(path, known, seen) : { content: seen };
  if (sameVersion(seen, debt.base)) return { content: known };
  // A save met a write that had not reached the disk yet. Either way round, an edit beats a delete.
  if (!seen || !known) return { content: seen ?? known };
  if (debt.mayBePaid && !debt.base && isTornCopy(seen, known)) return { content: known };
  const afterCrash = debt.mayBePaid && savedAfterCrash(path, debt.base, known, seen);
  if (afterCrash) return afterCrash;
  const save = debt.base && recent ? recent.interpret(path, debt.base, seen) : { content: seen, notes: [] };
  const { content, notes } = combine(path, debt.base, save.content, { content: known, author: USER });
  return { content, notes: new Map([...save.notes, ...notes]) };
}

/** Nothing says whether the write landed before the crash, except that the save holds some of it. */
function savedAfterCrash(
  path: string,
  base: Content | undefined,
  written: Content,
  save: Content,
): Combined | undefined {
  const [before, after, saved] = [base, written, save].map((content) =>
    content ? textOf(content.bytes) : '',
  );
  if (before === undefined || after === undefined || saved === undefined) return undefined;
  if (saved === '' || saved === before || dropsWrite(before, after, saved)) {
    return base ? undefined : combineWithoutBase(path, save, { content: written, author: USER });
  }
  const present = new Set([...before.split(/\s+/), ...saved.split(/\s+/)]);
  const keepsAll = after.split(/\s+/).every((word) => present.has(word));
  return {
    content: save,
    notes: keepsAll
      ? new Map()
      : setAside({ kind: 'stale-save', path, author: USER, kept: save, other: written }),
  };
}
