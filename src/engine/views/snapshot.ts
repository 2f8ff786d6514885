import type { Problem } from '../diagnostic.ts';
import { type Entry, isBroken } from './entry.ts';
import type { PackedIndex } from './search/search-index.ts';
import { StoredItem } from './stored-item.ts';

/** Raise it with any change to the layout below, or to how files are read or split into terms. */
const LAYOUT = 1;

/** In place of an item's length: a file outside the collections, and one that must be read again. */
const NO_ITEM = 0;
const NOT_KEPT = -1;

/** The views as the cache holds them: a JSON header, then arrays that are used where they lie. */
export interface Snapshot {
  entries: Entry[];
  /** Broken files, whose value depends on more than their bytes, and items that JSON cannot hold. */
  notKept: Map<string, Entry>;
  index: PackedIndex;
}

interface Header extends Omit<PackedIndex, 'starts' | 'postings' | 'paths'> {
  stamp: string;
  paths: string[];
  hashes: string[];
  itemLengths: number[];
  problems: Record<number, readonly Problem[]>;
  /** Each document of the index, as a position in `paths`. */
  indexed: number[];
  postingCount: number;
}

const WORD = Uint32Array.BYTES_PER_ELEMENT;
const stampOf = (fingerprint: string) => `${LAYOUT} ${fingerprint}`;
const aligned = (offset: number) => Math.ceil(offset / WORD) * WORD;

export function encodeSnapshot(fingerprint: string, entries: Entry[], index: PackedIndex): Uint8Array {
  const positions = new Map(entries.map(({ path }, position) => [path, position]));
  const isKept = (entry: Entry) => !isBroken(entry) && entry.item?.isPlain !== false;
  const items = entries.map((entry) => (isKept(entry) ? entry.item?.bytes() : undefined));
  const header: Header = {
    stamp: stampOf(fingerprint),
    paths: entries.map(({ path }) => path),
    hashes: entries.map(({ hash }) => hash),
    itemLengths: entries.map((entry, at) => (isKept(entry) ? (items[at]?.length ?? NO_ITEM) : NOT_KEPT)),
    problems: Object.fromEntries(entries.flatMap(({ problems }, at) => (problems ? [[at, problems]] : []))),
    indexed: index.paths.map((path) => positions.get(path) as number),
    groups: index.groups,
    lengths: index.lengths,
    terms: index.terms,
    postingCount: index.postings.length,
  };
  const json = new TextEncoder().encode(JSON.stringify(header));
  const wordsAt = aligned(WORD + json.length);
  let itemAt = wordsAt + index.starts.byteLength + index.postings.byteLength;
  const bytes = new Uint8Array(items.reduce((total, item) => total + (item?.length ?? 0), itemAt));
  new Uint32Array(bytes.buffer, 0, 1).set([json.length]);
  bytes.set(json, WORD);
  new Uint32Array(bytes.buffer, wordsAt, index.starts.length).set(index.starts);
  new Uint32Array(bytes.buffer, wordsAt + index.starts.byteLength, index.postings.length).set(index.postings);
  for (const item of items) {
    if (item) bytes.set(item, itemAt);
    itemAt += item?.length ?? 0;
  }
  return bytes;
}

/** `undefined` unless the bytes are a whole snapshot that was made under the same fingerprint. */
export function decodeSnapshot(fingerprint: string, bytes: Uint8Array): Snapshot | undefined {
  try {
    return decode(stampOf(fingerprint), bytes);
  } catch {
    return undefined;
  }
}

function decode(stamp: string, given: Uint8Array): Snapshot | undefined {
  const { buffer, byteOffset: start, length } = given;
  const wordsIn = (offset: number, count: number) =>
    (start + offset) % WORD === 0
      ? new Uint32Array(buffer, start + offset, count)
      : new Uint32Array(buffer.slice(start + offset, start + offset + count * WORD), 0, count);
  const jsonLength = wordsIn(0, 1)[0] as number;
  const header: Header = JSON.parse(new TextDecoder().decode(given.subarray(WORD, WORD + jsonLength)));
  if (header.stamp !== stamp) return undefined;

  const wordsAt = aligned(WORD + jsonLength);
  const starts = wordsIn(wordsAt, header.terms.length + 1);
  const postings = wordsIn(wordsAt + starts.byteLength, header.postingCount);
  let itemAt = wordsAt + starts.byteLength + postings.byteLength;
  const entries: Entry[] = [];
  const notKept = new Map<string, Entry>();
  for (const [at, path] of header.paths.entries()) {
    const hash = header.hashes[at] as string;
    const itemLength = header.itemLengths[at] as number;
    if (itemLength === NOT_KEPT) {
      notKept.set(path, { path, hash });
      continue;
    }
    const item =
      itemLength === NO_ITEM
        ? undefined
        : StoredItem.fromBytes(new Uint8Array(buffer, start + itemAt, itemLength));
    entries.push({ path, hash, item, problems: header.problems[at] });
    itemAt += itemLength;
  }
  if (itemAt !== length) return undefined;
  const { terms, groups, lengths } = header;
  const paths = header.indexed.map((at) => header.paths[at] as string);
  return { entries, notKept, index: { terms, groups, lengths, paths, starts, postings } };
}
