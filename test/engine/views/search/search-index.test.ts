import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SearchIndex } from '../../../../src/engine/views/search/search-index.ts';

function textbookRanking(documents: Map<string, string[]>, query: string[]) {
  const all = [...documents.values()];
  const averageLength = all.flat().length / all.length;
  const score = (words: string[], term: string) => {
    const holders = all.filter((other) => other.includes(term)).length;
    const count = words.filter((word) => word === term).length;
    const rarity = Math.log(1 + (all.length - holders + 0.5) / (holders + 0.5));
    return (rarity * count * 2.2) / (count + 1.2 * (0.25 + (0.75 * words.length) / averageLength));
  };
  return new Map(
    [...documents].map(([path, words]) => [path, query.reduce((sum, term) => sum + score(words, term), 0)]),
  );
}

test('scores are those of BM25, and the same to the last bit after thousands of rewrites', () => {
  const words = fc.array(
    fc.nat(300).map((n) => `w${n}`),
    { minLength: 5, maxLength: 80, size: 'max' },
  );
  const writes = fc.sample(fc.tuple(fc.nat(200), words), { seed: 7, numRuns: 5000 });
  const documents = new Map<string, string[]>();
  const worn = new SearchIndex();
  for (const [path, text] of writes) {
    documents.set(String(path), text);
    worn.set(String(path), 0, [[text.join(' '), 1]]);
  }
  const fresh = new SearchIndex();
  for (const [path, text] of documents) fresh.set(path, 0, [[text.join(' '), 1]]);

  const all = worn.search('w1 w20 w150', [0], Number.POSITIVE_INFINITY);
  const expected = textbookRanking(documents, ['w1', 'w20', 'w150']);
  expect(all).toHaveLength([...expected.values()].filter((score) => score > 0).length);
  for (const { path, score } of all) expect(score).toBeCloseTo(expected.get(path) as number, 10);
  expect(fresh.search('w1 w20 w150', [0], 3)).toEqual(all.slice(0, 3));
  expect(new SearchIndex(worn.pack()).search('w1 w20 w150', [0], 10)).toEqual(all.slice(0, 10));
});
