import * as prng from 'lib0/prng';

/** Seeded choices. */
export class Chance {
  private readonly source: prng.PRNG;

  constructor(seed: number) {
    // Neighbouring seeds would otherwise begin alike.
    this.source = prng.create(Math.imul(seed, 0x9e3779b1) | 1);
  }

  fraction(): number {
    return this.source.next();
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(items: readonly T[]): T {
    return nth(items, this.below(items.length));
  }

  uuid(): ReturnType<typeof crypto.randomUUID> {
    const hex = (length: number) => Array.from({ length }, () => this.below(16).toString(16)).join('');
    return `${hex(8)}-${hex(4)}-${hex(4)}-${hex(4)}-${hex(12)}`;
  }
}

/** Counts round and round, so that any number chooses an item. */
export function nth<T>(items: readonly T[], index: number): T {
  const item = items[index % items.length];
  if (item === undefined) throw new RangeError('There is nothing to choose from.');
  return item;
}
