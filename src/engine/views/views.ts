import { bulkIn, type Change, type ChangeQueue, type FileChange, type Follower } from '../changes/change.ts';
import type { Diagnostic, Problem } from '../diagnostic.ts';
import { CrewfoldError } from '../errors.ts';
import type { Content } from '../files/content.ts';
import type { Cache } from '../state/cache.ts';
import type { StateBatch, StateStore } from '../state/state-store.ts';
import { Backlog } from './backlog.ts';
import type { Collection, ItemOf } from './collection.ts';
import { type Claim, type CollectionView, ItemTable } from './collection-view.ts';
import { type Entry, inOrder } from './entry.ts';
import { fingerprintOf } from './fingerprint.ts';
import { type EarlierVersions, LastGood } from './last-good.ts';
import { type Link, LinkGraph } from './link-graph.ts';
import { readItem } from './read-item.ts';
import type { Catalogue } from './search/catalogue.ts';
import { FILES, FolderSearch, type SearchHit, type SearchOptions } from './search/folder-search.ts';
import { decodeSnapshot, encodeSnapshot, type Snapshot } from './snapshot.ts';
import { StoredItem } from './stored-item.ts';
import { type Subscriber, Subscribers, type ViewEvent } from './subscribers.ts';

export type { CollectionView, ListOptions, Where } from './collection-view.ts';
export type { Link } from './link-graph.ts';
export type { SearchHit, SearchOptions } from './search/folder-search.ts';
export type { Subscriber, ViewEvent } from './subscribers.ts';

export type Collections = Readonly<Record<string, Collection>>;

export interface ViewsOptions<C extends Collections> {
  collections: C;
  queue: Pick<ChangeQueue, 'files' | 'contents' | 'addFollower' | 'between'>;
  state: StateStore;
  cache: Cache;
  earlierVersions?: EarlierVersions | undefined;
  /** Tells builds of one release apart, so that none uses a cache that another made. */
  build?: string | undefined;
}

/** A file as it will be once its change is stored. With no entry, it is gone. */
interface Update {
  path: string;
  entry?: Entry;
  bytes?: Uint8Array;
  /** The bytes that a broken file's item was read from. */
  goodBytes?: Uint8Array | undefined;
}

const CACHE_NAME = 'views';

/** Collections, search, links and diagnostics, derived from the files. They never write to the folder. */
export class Views<C extends Collections = Collections> implements Follower {
  private readonly entries = new Map<string, Entry>();
  /** The paths of the entries that have problems. */
  private readonly faulty = new Set<string>();
  private readonly subscribers = new Subscribers();
  private readonly tables: ItemTable[];
  private readonly graph: LinkGraph;
  private readonly backlog: Backlog;
  private readonly fingerprint: string;
  private finder: FolderSearch;
  private isCached = true;

  private constructor(
    private readonly options: ViewsOptions<C>,
    private readonly lastGood: LastGood,
  ) {
    const { collections, queue, build } = options;
    this.tables = Object.entries(collections).map(
      ([name, one]) => new ItemTable(name, one, this.subscribers),
    );
    this.graph = new LinkGraph(this.entries, queue);
    this.backlog = new Backlog(queue, (path, content) => this.takeUp(path, content));
    this.fingerprint = fingerprintOf(collections, build);
    this.finder = this.newFinder();
  }

  /** Call it while the queue is at rest: a change that is under way meanwhile would be missed. */
  static async open<C extends Collections>(options: ViewsOptions<C>): Promise<Views<C>> {
    if (FILES in options.collections) {
      const message = `"${FILES}" stands for the files outside every collection. Give the collection another name.`;
      throw new CrewfoldError('usage', 'reserved-collection', message);
    }
    const [lastGood, cached] = await Promise.all([
      LastGood.open(options.state, options.earlierVersions),
      options.cache.read(CACHE_NAME),
    ]);
    const views = new Views(options, lastGood);
    await views.build(cached && decodeSnapshot(views.fingerprint, cached));
    options.queue.addFollower(views);
    return views;
  }

  collection<Name extends keyof C & string>(name: Name): CollectionView<ItemOf<C[Name]>> {
    const table = this.tables.find((table) => table.name === name);
    if (table) return table as unknown as CollectionView<ItemOf<C[Name]>>;
    const names = this.tables.map((table) => table.name).join(', ');
    throw new CrewfoldError(
      'usage',
      'unknown-collection',
      `There is no collection "${name}". Use one of: ${names}.`,
    );
  }

  /** Hears of items whose value changed, and so not of a file that breaks and keeps its last good one. */
  subscribe(subscriber: Subscriber): () => void {
    return this.subscribers.add(subscriber);
  }

  /** Best first. Any of the words may match, and rare ones count for more. */
  search(text: string, options: SearchOptions = {}): SearchHit[] {
    return this.finder.search(text, options);
  }

  /** For ranking of one's own. What `cardOf` takes from an item is kept, so always pass the same one. */
  catalogue<Name extends keyof C & string, Card>(
    name: Name,
    cardOf: (item: ItemOf<C[Name]>) => Card,
  ): Catalogue<Card> {
    return this.finder.catalogue(name, (path) =>
      cardOf(this.entries.get(path)?.item?.peek() as ItemOf<C[Name]>),
    );
  }

  /** The links in a Markdown file that stay inside the folder, in order. */
  links(path: string): Promise<Link[]> {
    return this.graph.links(path);
  }

  /** The links to a file from other files, by path and line. */
  backlinks(path: string): Promise<Link[]> {
    return this.graph.backlinks(path);
  }

  /** By path, then line. Of one collection, or of all. */
  diagnostics(name?: keyof C & string): Diagnostic[] {
    const tables = this.tables.filter((table) => name === undefined || table.name === name);
    const found = tables.flatMap((table) => [...table.duplicates()]);
    for (const path of this.faulty) {
      const { problems = [] } = this.entries.get(path) ?? {};
      if (name !== undefined && this.tableOf(path)?.name !== name) continue;
      for (const { line, severity, code, message } of problems)
        found.push({ path, line, severity, code, message });
    }
    return found.sort((a, b) => inOrder(a.path, b.path) || a.line - b.line);
  }

  /** What the file would get with these bytes. A bad value in a lenient field is only a warning. */
  problemsIn(path: string, bytes: Uint8Array): Problem[] {
    const table = this.tableOf(path);
    return table ? readItem(table.collection, path, bytes).problems : [];
  }

  /** Many files that come from another device at once show only after this, or when no more come. */
  settle(): Promise<void> {
    return this.backlog.clear();
  }

  /** Writes nothing if the cache is current. */
  async saveCache(): Promise<void> {
    if (this.isCached) return;
    const bytes = encodeSnapshot(this.fingerprint, [...this.entries.values()], this.finder.pack());
    this.isCached = true;
    await this.options.cache.write(CACHE_NAME, bytes);
  }

  async follow(change: Change, batch: StateBatch): Promise<void> {
    const updates: Update[] = [];
    const later = bulkIn(change);
    if (later.size > 0) batch.onStored(() => this.backlog.add(later.keys()));
    for (const file of change.files) {
      const { path, after } = file;
      if (later.has(path) || after?.hash === this.entries.get(path)?.hash) continue;
      const update = after ? await this.read(path, after, () => this.bytesBefore(file, change)) : { path };
      this.lastGood.keep(path, update.goodBytes, batch);
      updates.push(update);
    }
    if (updates.length === 0) return;
    batch.onStored(() => {
      this.isCached = false;
      this.subscribers.tell(updates.flatMap((update) => this.apply(update) ?? []));
    });
  }

  private async build(cached: Snapshot | undefined): Promise<void> {
    const { queue } = this.options;
    const isCurrent = ({ path, hash }: Entry) => queue.files.get(path)?.hash === hash;
    const reusable = cached?.entries.filter(isCurrent) ?? [];
    this.isCached = queue.files.size === 0;
    if (cached && (await this.readsAlike(reusable))) {
      this.finder = this.newFinder(cached);
      const stale = [...cached.entries.filter((entry) => !isCurrent(entry)), ...cached.notKept.values()];
      for (const { path } of stale) this.finder.delete(path);
      for (const entry of reusable) this.apply({ path: entry.path, entry });
      this.isCached = stale.every(isCurrent) && reusable.length + stale.length === queue.files.size;
    }
    this.backlog.add([...queue.files.keys()].filter((path) => !this.entries.has(path)));
    const { isCached } = this;
    await this.backlog.clear();
    this.isCached = isCached;
  }

  private async takeUp(path: string, content: Content): Promise<void> {
    if (this.entries.has(path)) return;
    const event = this.apply(await this.read(path, content));
    this.isCached = false;
    if (event) this.subscribers.tell([event]);
  }

  /** Reads one file of each collection again, to catch a change of rules that the fingerprint cannot see. */
  private async readsAlike(cached: Entry[]): Promise<boolean> {
    const samples = this.tables.flatMap(
      ({ collection }) => cached.find(({ item, path }) => item && collection.matches(path)) ?? [],
    );
    const contents = await this.options.queue.contents(samples.map(({ path }) => path));
    return samples.every(({ path, item, problems = [] }, index) => {
      const [table, content] = [this.tableOf(path), contents[index]];
      const now = table && content && readItem(table.collection, path, content.bytes);
      return JSON.stringify(now) === JSON.stringify({ item: item?.peek(), problems });
    });
  }

  private async read(
    path: string,
    { hash, bytes }: Content,
    before?: () => (Uint8Array | undefined)[],
  ): Promise<Update> {
    const table = this.tableOf(path);
    if (!table) return { path, entry: { path, hash }, bytes };
    const reading = readItem(table.collection, path, bytes);
    const earlier = reading.item
      ? undefined
      : await this.lastGood.find(table.collection, path, before?.() ?? []);
    const item = reading.item ?? earlier?.item;
    const problems = reading.problems.length > 0 ? reading.problems : undefined;
    return {
      path,
      entry: { path, hash, item: item && StoredItem.of(item), problems },
      goodBytes: earlier?.bytes,
    };
  }

  /** What a file held before this change, under its old name if it was renamed within its collection. */
  private bytesBefore({ path, before, from }: FileChange, change: Change): (Uint8Array | undefined)[] {
    if (from === undefined || this.tableOf(from) !== this.tableOf(path)) return [before?.bytes];
    const old = change.files.find((file) => file.path === from);
    return [old?.before?.bytes, this.lastGood.recordOf(from), before?.bytes];
  }

  private apply({ path, entry, bytes }: Update): ViewEvent | undefined {
    const existed = this.entries.has(path);
    if (entry) this.entries.set(path, entry);
    else this.entries.delete(path);
    if (entry?.problems) this.faulty.add(path);
    else this.faulty.delete(path);
    if (!entry || !existed) this.graph.pathChanged(path);

    const table = this.tableOf(path);
    if (!table) {
      if (existed) this.finder.delete(path);
      if (bytes) this.finder.add(path, bytes);
      return undefined;
    }
    const id = table.collection.idOf(path);
    const before = table.winner(id);
    table.claim(id, path, entry?.item);
    const after = table.winner(id);
    if (before === after || (before && after?.item.equals(before.item))) {
      if (after?.path !== path) this.finder.delete(path);
      return undefined;
    }
    if (before) this.finder.delete(before.path);
    if (after) this.finder.add(after.path, after.item);
    const type = !after ? 'removed' : before ? 'changed' : 'added';
    return { type, collection: table.name, id, path: ((after ?? before) as Claim).path };
  }

  private tableOf(path: string): ItemTable | undefined {
    return this.tables.find(({ collection }) => collection.matches(path));
  }

  private newFinder(cached?: Snapshot): FolderSearch {
    return new FolderSearch(this.options.collections, (path) => this.tableOf(path)?.name, cached?.index);
  }
}
