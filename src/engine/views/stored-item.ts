import type { Item } from './collection.ts';

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/**
 * An item kept as JSON bytes until someone asks for it. A restart then parses nothing, bodies that nobody
 * reads stay off the heap, and an item is the same whether it came from its file or from the cache.
 */
export class StoredItem {
  private constructor(
    private content: Uint8Array | Item,
    /** False for an item that JSON would change, such as one with a `Date`. */
    readonly isPlain: boolean,
  ) {}

  static of(item: Item): StoredItem {
    return isPlain(item) ? new StoredItem(encode(item), true) : new StoredItem(item, false);
  }

  static fromBytes(bytes: Uint8Array): StoredItem {
    return new StoredItem(bytes, true);
  }

  /** The same object each time, and frozen, since every caller shares it. */
  get value(): Item {
    if (this.content instanceof Uint8Array) this.content = freeze(this.peek());
    return this.content;
  }

  /** The value, without keeping it. */
  peek(): Item {
    return this.content instanceof Uint8Array ? JSON.parse(decoder.decode(this.content)) : this.content;
  }

  bytes(): Uint8Array {
    return this.content instanceof Uint8Array ? this.content : encode(this.content);
  }

  equals(other: StoredItem): boolean {
    if (!this.isPlain || !other.isPlain) return this === other;
    const [a, b] = [this.bytes(), other.bytes()];
    return a.length === b.length && a.every((byte, index) => byte === b[index]);
  }
}

const encode = (item: Item) => encoder.encode(JSON.stringify(item));

function isPlain(value: unknown, depth = 0): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object') return typeof value === 'string' || typeof value === 'boolean';
  if (value === null) return true;
  const isContainer = Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value));
  return isContainer && depth < 200 && Object.values(value).every((inner) => isPlain(inner, depth + 1));
}

function freeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null) for (const inner of Object.values(value)) freeze(inner);
  return Object.freeze(value);
}
