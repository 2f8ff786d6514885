import { COUNT_BITS, MAX_COUNT } from '../../../engine/views/search/postings.ts';
import { SATURATION } from '../../../engine/views/search/search-index.ts';
import { OUTSIDE, rarityOf, type Scope, UNDATED } from './scope.ts';
import { VAGUE } from './stop-words.ts';
import type { Word } from './words.ts';

/** Lower than is usual for BM25: the length of one sentence says little. */
const LENGTH_EFFECT = 0.5;
const VAGUE_WORD = 0.5;
const OTHER_FORM = 0.8;
/** What a fact gets for a word that it lacks, as a share of the best score for it among the facts of its day. */
const SAME_DAY = 0.4;

export interface Matches {
  /** Those with at least one of the words. */
  documents: number[];
  /** By document. */
  scores: Float64Array;
  /** By document: how many of the words it has. */
  counts: Uint8Array;
  partsOf(document: number): { reason: string; score: number }[];
}

/** BM25, where all the forms of a word count as one term, and facts that were learnt together lend each other words. */
export function match(scope: Scope, words: readonly Word[]): Matches {
  const { days, dayCount } = scope;
  const scores = new Float64Array(days.length);
  const strengths = new Float64Array(days.length);
  const counts = new Uint8Array(days.length);
  const lentByDay = new Float64Array(dayCount);
  const documents: number[] = [];
  const found = words.map((word) => {
    const holders = holdersOf(scope, word, strengths);
    const rarity = rarityOf(scope, holders.length) * (VAGUE.has(word.term) ? VAGUE_WORD : 1);
    const lent = new Float64Array(dayCount);
    for (const document of holders) {
      const day = days[document] as number;
      lent[day] = Math.max(lent[day] as number, SAME_DAY * rarity * (strengths[document] as number));
    }
    lent[UNDATED] = 0;
    for (let day = 0; day < dayCount; day++) (lentByDay[day] as number) += lent[day] as number;
    const own = holders.map((document) => {
      const score = rarity * (strengths[document] as number);
      strengths[document] = 0;
      if ((counts[document] as number)++ === 0) documents.push(document);
      // Every fact is given its day's loans below, and needs none for this word.
      (scores[document] as number) += score - (lent[days[document] as number] as number);
      return score;
    });
    return { word, holders, own, lent };
  });
  for (const document of documents)
    (scores[document] as number) += lentByDay[days[document] as number] as number;
  const partsOf = (document: number) =>
    found.map(({ word: { written }, holders, own, lent }) => {
      const score = own[holders.indexOf(document)];
      return score === undefined
        ? {
            reason: `"${written}" is in a fact of the same day`,
            score: lent[days[document] as number] as number,
          }
        : { reason: `has "${written}", or a form of it`, score };
    });
  return { documents, scores, counts, partsOf };
}

/** Leaves in `strengths` how well each holder has the word, in its best form. */
function holdersOf(
  { catalogue, days, meanLength }: Scope,
  { term, forms }: Word,
  strengths: Float64Array,
): number[] {
  const { lengths } = catalogue;
  const base = SATURATION * (1 - LENGTH_EFFECT);
  const perTerm = (SATURATION * LENGTH_EFFECT) / meanLength;
  const holders: number[] = [];
  for (const form of [term, ...forms]) {
    const weight = (SATURATION + 1) * (form === term ? 1 : OTHER_FORM);
    for (const list of catalogue.postingsOf(form)) {
      for (let at = 0; at < list.length; at++) {
        const document = (list[at] as number) >>> COUNT_BITS;
        if ((days[document] ?? OUTSIDE) === OUTSIDE) continue;
        const count = (list[at] as number) & MAX_COUNT;
        const strength = (weight * count) / (count + base + perTerm * (lengths[document] as number));
        if (strengths[document] === 0) holders.push(document);
        if (strength > (strengths[document] as number)) strengths[document] = strength;
      }
    }
  }
  return holders;
}
