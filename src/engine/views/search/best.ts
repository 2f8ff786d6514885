/** Sorts only what can still be among the best: a common word matches nearly every document. */
export function bestOf(
  documents: readonly number[],
  scores: Float64Array,
  limit: number,
  whereEqual: (a: number, b: number) => number,
): number[] {
  const byRank = (a: number, b: number) => (scores[b] as number) - (scores[a] as number) || whereEqual(a, b);
  let best: number[] = [];
  let lowest = 0;
  for (const document of documents) {
    if ((scores[document] as number) < lowest) continue;
    if (best.push(document) < 2 * limit + 16) continue;
    best = best.sort(byRank).slice(0, limit);
    lowest = scores[best.at(-1) ?? document] as number;
  }
  return best.sort(byRank).slice(0, limit);
}
