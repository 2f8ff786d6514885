import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { UNFLUSHED } from './changes/arrivals.ts';
import { DEBT } from './changes/ledger.ts';
import { codeOf } from './errors.ts';
import { stampOf } from './files/disk-store.ts';
import { lstatIfPresent } from './files/disk-tree.ts';
import { MAX_TEXT_BYTES } from './limits.ts';
import type { Cache } from './state/cache.ts';
import type { StateStore } from './state/state-store.ts';
import type { Collection, Item } from './views/collection.ts';
import { fingerprintOf } from './views/fingerprint.ts';
import { readItem } from './views/read-item.ts';

/** The bundler names this file after its content, so no build uses a cache that another made. */
const BUILD = import.meta.url;

export interface Kept {
  store: StateStore;
  cache: Cache;
}

/** A file's folder, its stamp, and what was noted of it. */
type Entry<Note> = [name: string, stamp: string, note: Note];

/**
 * A note on each item of a collection whose glob is `<folder>/<any name>/<file>`, by that name, for the price of one
 * `lstat` each: only files whose stamp has changed are read. Notes must be JSON. Gives `undefined` where only
 * the whole folder can tell: after a crash, and if a file is broken, a link, or spelt in another letter case.
 */
export async function skim<T extends Item, Note>(
  root: string,
  { store, cache }: Kept,
  collection: Collection<T>,
  noteOn: (item: T) => Note,
): Promise<Map<string, Note> | undefined> {
  for (const prefix of [DEBT, UNFLUSHED]) if ((await store.entries(prefix)).length > 0) return undefined;
  const cacheName = `skim-${collection.glob.split('/')[0]}`;
  const fingerprint = fingerprintOf({ collection }, BUILD + noteOn);
  const cached = JSON.parse(new TextDecoder().decode(await cache.read(cacheName)) || '{}');
  const known: Entry<Note>[] = cached.fingerprint === fingerprint ? cached.entries : [];
  const entries = lookThrough(root, collection, noteOn, new Map(known.map((entry) => [entry[0], entry])));
  if (!entries) return undefined;
  if (entries.length !== known.length || entries.some((entry, at) => entry !== known[at]))
    await cache.write(cacheName, Buffer.from(JSON.stringify({ fingerprint, entries })));
  return new Map(entries.map(([name, , note]) => [name, note]));
}

function lookThrough<T extends Item, Note>(
  root: string,
  collection: Collection<T>,
  noteOn: (item: T) => Note,
  known: Map<string, Entry<Note>>,
): Entry<Note>[] | undefined {
  const [top = '', , file = ''] = collection.glob.split('/');
  const location = join(root, top);
  const entries: Entry<Note>[] = [];
  try {
    if (hasOtherSpelling(root, top) || !lstatIfPresent(location)?.isDirectory()) return undefined;
    for (const entry of readdirSync(location, { withFileTypes: true })) {
      const { name } = entry;
      if (!entry.isDirectory()) continue;
      const path = location + sep + name + sep + file;
      const stats = lstatIfPresent(path);
      if (!stats && !hasOtherSpelling(join(location, name), file)) continue;
      if (!stats?.isFile() || stats.size > MAX_TEXT_BYTES) return undefined;
      // Taken before the file is read, so that a save in between is seen the next time.
      const stamp = stampOf(stats);
      const before = known.get(name);
      if (stamp && stamp === before?.[1]) entries.push(before);
      else {
        const { item } = readItem(collection, `${top}/${name}/${file}`, readFileSync(path));
        if (!item) return undefined;
        entries.push([name, stamp, noteOn(item as T)]);
      }
    }
  } catch (error) {
    if (codeOf(error)) return undefined;
    throw error;
  }
  return entries;
}

const hasOtherSpelling = (folder: string, name: string) =>
  readdirSync(folder).some((other) => other !== name && other.toLowerCase() === name);
