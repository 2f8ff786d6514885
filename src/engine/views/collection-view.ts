import type { Diagnostic } from '../diagnostic.ts';
import type { Collection, Fields, Item } from './collection.ts';
import { inOrder } from './entry.ts';
import type { StoredItem } from './stored-item.ts';
import type { Subscriber, Subscribers } from './subscribers.ts';

/**
 * A predicate, or values that fields must have. A list has each of its entries, and a string also stands
 * for the number or boolean that it spells, so that a query string can be passed as it is.
 */
export type Where<T> = ((item: T) => boolean) | Readonly<Record<string, unknown>>;

export interface ListOptions<T> {
  where?: Where<T> | undefined;
  limit?: number | undefined;
  offset?: number | undefined;
}

export interface CollectionView<T extends Item = Item> {
  readonly size: number;
  get(id: string): T | undefined;
  /** Sorted by id. */
  list(options?: ListOptions<T>): T[];
  subscribe(subscriber: Subscriber): () => void;
}

export interface Claim {
  readonly path: string;
  readonly item: StoredItem;
}

/** One collection's items by id. Where several files claim an id, the same one wins on every device. */
export class ItemTable implements CollectionView {
  private readonly claims = new Map<string, Claim[]>();
  /** The ids that several files claim. */
  private readonly contested = new Set<string>();
  private sortedIds: string[] | undefined;

  constructor(
    readonly name: string,
    readonly collection: Collection,
    private readonly subscribers: Subscribers,
  ) {}

  get size(): number {
    return this.claims.size;
  }

  get(id: string): Item | undefined {
    return this.winner(id)?.item.value;
  }

  list({ where, limit = Number.POSITIVE_INFINITY, offset = 0 }: ListOptions<Item> = {}): Item[] {
    this.sortedIds ??= [...this.claims.keys()].sort();
    const isWanted = typeof where === 'object' ? (item: Item) => hasFields(item, where) : where;
    const items: Item[] = [];
    let toSkip = offset;
    for (const id of this.sortedIds) {
      if (items.length >= limit) break;
      const { item } = this.winner(id) as Claim;
      if ((!isWanted || isWanted(item.value)) && toSkip-- <= 0) items.push(item.value);
    }
    return items;
  }

  subscribe(subscriber: Subscriber): () => void {
    return this.subscribers.add(subscriber, this.name);
  }

  winner(id: string): Claim | undefined {
    return this.claims.get(id)?.[0];
  }

  /** With no item, withdraws the file's claim. */
  claim(id: string, path: string, item: StoredItem | undefined): void {
    const others = this.claims.get(id)?.filter((claim) => claim.path !== path) ?? [];
    const claims = item ? others.concat({ path, item }) : others;
    const isExact = (claim: Claim) => Number(this.collection.matches(claim.path, true));
    if (claims.length > 1) claims.sort((a, b) => isExact(b) - isExact(a) || inOrder(a.path, b.path));
    if (this.claims.has(id) !== claims.length > 0) this.sortedIds = undefined;
    if (claims.length > 0) this.claims.set(id, claims);
    else this.claims.delete(id);
    if (claims.length > 1) this.contested.add(id);
    else this.contested.delete(id);
  }

  *duplicates(): Generator<Diagnostic> {
    for (const id of this.contested) {
      const claims = this.claims.get(id) ?? [];
      for (const { path } of claims.slice(1)) {
        const message = `${claims[0]?.path} has the id ${id} too, and is used instead; rename or remove one of them`;
        yield { path, line: 1, severity: 'error', code: 'id-taken', message };
      }
    }
  }
}

export function hasFields(item: Item, wanted: Fields): boolean {
  return Object.entries(wanted).every(([field, value]) => {
    const actual = Object.hasOwn(item, field) ? item[field as keyof Item] : undefined;
    const held: unknown[] = Array.isArray(actual) ? actual : [actual];
    return value === undefined || [value].flat().every((one) => held.some((other) => isSame(other, one)));
  });
}

function isSame(actual: unknown, wanted: unknown): boolean {
  return (
    actual === wanted ||
    ((typeof actual === 'number' || typeof actual === 'boolean') && String(actual) === wanted)
  );
}
