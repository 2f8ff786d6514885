/**
 * Merges lists whose items are whole: what either side added is there, what either removed is gone, and
 * what both did counts once. The order is ours. An item of theirs goes before the next one that both
 * have, or else at the end.
 */
export function mergeLists<T>(
  base: readonly T[],
  ours: readonly T[],
  theirs: readonly T[],
  keyOf: (item: T) => string,
): T[] {
  const tally = new Map<string, { base: number; ours: number; theirs: number }>();
  const count = (items: readonly T[], side: 'base' | 'ours' | 'theirs') =>
    items.map((item) => {
      const key = keyOf(item);
      const counts = tally.get(key) ?? { base: 0, ours: 0, theirs: 0 };
      tally.set(key, counts);
      return { item, counts, nth: ++counts[side] };
    });
  count(base, 'base');
  const [ourItems, theirItems] = [count(ours, 'ours'), count(theirs, 'theirs')];

  type Counts = (typeof ourItems)[number]['counts'];
  const wanted = (counts: Counts): number => {
    const [a, b] = [counts.ours - counts.base, counts.theirs - counts.base];
    return counts.base + (a * b <= 0 ? a + b : a > 0 ? Math.max(a, b) : Math.min(a, b));
  };

  const addedBefore = new Map<Counts, T[]>();
  let waiting: T[] = [];
  for (const { item, counts, nth } of theirItems) {
    const missing = wanted(counts) - counts.ours;
    if (nth > counts.theirs - missing) waiting.push(item);
    else if (waiting.length > 0 && counts.ours === 1 && counts.theirs === 1) {
      addedBefore.set(counts, waiting);
      waiting = [];
    }
  }

  const merged: T[] = [];
  for (const { item, counts, nth } of ourItems) {
    for (const added of addedBefore.get(counts) ?? []) merged.push(added);
    if (nth <= wanted(counts)) merged.push(item);
  }
  return merged.concat(waiting);
}
