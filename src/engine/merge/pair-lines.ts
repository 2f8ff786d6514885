import { wordsOf } from './words.ts';

/** Which old line became which new one: the ascending pairs that share the most words. */
export function pairLines(before: readonly string[], after: readonly string[]): [number, number][] {
  const old = before.map((line) => new Set(wordsOf(line)));
  const fresh = after.map((line) => new Set(wordsOf(line)));
  const width = fresh.length + 1;
  const best = new Float64Array((old.length + 1) * width);
  const bestFrom = (i: number, j: number): number => best[i * width + j] ?? 0;

  for (const [i, a] of [...old.entries()].reverse()) {
    for (const [j, b] of [...fresh.entries()].reverse()) {
      best[i * width + j] = Math.max(
        bestFrom(i + 1, j),
        bestFrom(i, j + 1),
        likeness(a, b) + bestFrom(i + 1, j + 1),
      );
    }
  }

  const pairs: [number, number][] = [];
  for (let [i, j] = [0, 0]; bestFrom(i, j) > 0; ) {
    if (bestFrom(i, j) === bestFrom(i, j + 1)) j++;
    else if (bestFrom(i, j) === bestFrom(i + 1, j)) i++;
    else pairs.push([i++, j++]);
  }
  return pairs;
}

function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared === 0 ? 0 : shared / (a.size + b.size - shared);
}
