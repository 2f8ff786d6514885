import { CrewfoldError } from '../../errors.ts';
import { textOf } from '../../files/content.ts';
import type { Collection, Item } from '../collection.ts';
import type { StoredItem } from '../stored-item.ts';
import type { Catalogue } from './catalogue.ts';
import { type PackedIndex, SearchIndex, type WeightedText } from './search-index.ts';

/** What search calls the text files that are in no collection. */
export const FILES = 'files';

const DEFAULT_LIMIT = 10;
/** More than this are indexed in slices once changes stop coming, so that no search is left with a long wait. */
const SLICE_FILES = 100;
const QUIET_MS = 1000;
/** Past this a change does its own indexing, which bounds the memory that waits. */
const MAX_WAITING_BYTES = 16 * 1024 * 1024;

export interface SearchOptions {
  /** One collection or several, where `files` is the text outside them. By default, everything. */
  in?: string | readonly string[] | undefined;
  limit?: number | undefined;
}

export interface SearchHit {
  id: string;
  path: string;
  collection: string;
  score: number;
}

/** Searches items and plain files. A change only leaves a note here, and the next search indexes it. */
export class FolderSearch {
  private readonly index: SearchIndex;
  private readonly names: string[];
  private readonly waiting = new Map<string, StoredItem | Uint8Array>();
  private waitingBytes = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly collections: Readonly<Record<string, Collection>>,
    private readonly nameOf: (path: string) => string | undefined,
    packed?: PackedIndex,
  ) {
    this.index = new SearchIndex(packed);
    this.names = [FILES, ...Object.keys(collections)];
  }

  /** Keeps what the index already has for the path, as it does after a start from the cache. */
  add(path: string, content: StoredItem | Uint8Array): void {
    if (this.index.has(path)) return;
    this.waiting.set(path, content);
    if (content instanceof Uint8Array) this.waitingBytes += content.length;
    if (this.waitingBytes > MAX_WAITING_BYTES) this.catchUp();
    else this.catchUpIn(QUIET_MS);
  }

  delete(path: string): void {
    this.stopWaitingFor(path);
    this.index.delete(path);
  }

  search(text: string, { in: names = this.names, limit = DEFAULT_LIMIT }: SearchOptions): SearchHit[] {
    const groups = [names].flat().map((name) => this.groupOf(name));
    if (!(limit >= 1)) return [];
    this.catchUp();
    return this.index.search(text, groups, Math.floor(limit)).map(({ path, score }) => {
      const collection = this.nameOf(path) ?? FILES;
      return { id: this.collections[collection]?.idOf(path) ?? path, path, collection, score };
    });
  }

  catalogue<Card>(name: string, cardOf: (path: string) => Card): Catalogue<Card> {
    this.catchUp();
    return this.index.catalogue(this.groupOf(name), cardOf);
  }

  pack(): PackedIndex {
    this.catchUp();
    return this.index.pack();
  }

  private stopWaitingFor(path: string): void {
    const content = this.waiting.get(path);
    if (content instanceof Uint8Array) this.waitingBytes -= content.length;
    this.waiting.delete(path);
  }

  private groupOf(name: string): number {
    const group = this.names.indexOf(name);
    if (group >= 0) return group;
    const message = `There is no collection "${name}". Search in one of: ${this.names.join(', ')}.`;
    throw new CrewfoldError('usage', 'unknown-collection', message);
  }

  private catchUpIn(delay: number): void {
    clearTimeout(this.timer);
    if (this.waiting.size <= SLICE_FILES) return;
    this.timer = setTimeout(() => {
      this.catchUp(this.waiting.size - SLICE_FILES);
      this.catchUpIn(0);
    }, delay);
  }

  private catchUp(leaving = 0): void {
    clearTimeout(this.timer);
    for (const [path, content] of this.waiting) {
      if (this.waiting.size <= leaving) return;
      this.stopWaitingFor(path);
      const name = this.nameOf(path) ?? FILES;
      const texts =
        content instanceof Uint8Array
          ? textsOfFile(path, content)
          : textsOfItem(content.peek(), this.collections[name]?.search);
      if (texts.length > 0) this.index.set(path, this.groupOf(name), texts);
    }
  }
}

function textsOfFile(path: string, bytes: Uint8Array): WeightedText[] {
  const isHidden = /(?:^|\/)\.[^/]*$/.test(path);
  const text = isHidden ? undefined : textOf(bytes);
  if (text === undefined) return [];
  return [
    [path.replace(/^.*\/|\.[^./]*$/g, ''), 2],
    [text, 1],
  ];
}

function textsOfItem(item: Item, weights: Collection['search']): WeightedText[] {
  return Object.entries(item).flatMap(([field, value]) => {
    const weight = weights ? Object.hasOwn(weights, field) && weights[field] : field !== 'path' && 1;
    return weight
      ? stringsIn(value).map((text): WeightedText => [text, Math.max(1, Math.round(weight))])
      : [];
  });
}

function stringsIn(value: unknown, depth = 0): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  if (typeof value !== 'object' || value === null || depth > 8) return [];
  return Object.values(value).flatMap((inner) => stringsIn(inner, depth + 1));
}
