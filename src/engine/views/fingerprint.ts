import product from '../../../package.json' with { type: 'json' };
import { bytesOf, hashOf } from '../files/content.ts';
import type { Collection } from './collection.ts';

/** Differs whenever the release, the build or a declaration does, down to the source of its functions. */
export function fingerprintOf(collections: Readonly<Record<string, Collection>>, build = ''): string {
  const seen = new Map<object, number>();
  const describe = (value: unknown, depth: number): unknown => {
    if (typeof value !== 'object' || value === null || value instanceof RegExp || value instanceof Date) {
      return `${typeof value} ${String(value)}`;
    }
    // A recursive schema can make new objects for ever.
    if (seen.has(value) || depth > 64) return seen.get(value);
    seen.set(value, seen.size);
    const inner = '_zod' in value ? (value._zod as { def: object }).def : value;
    const parts = Object.entries(inner).filter(([key]) => !key.startsWith('_cached'));
    if ('getter' in inner && typeof inner.getter === 'function') parts.push(['lazy', inner.getter()]);
    return parts.sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, part]) => [key, describe(part, depth + 1)]);
  };
  const declared = Object.entries(collections).map(([name, { definition }]) => [
    name,
    describe(definition, 0),
  ]);
  return hashOf(bytesOf(JSON.stringify([product.version, build, declared])));
}
