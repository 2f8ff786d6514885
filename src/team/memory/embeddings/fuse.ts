import type { Fact } from '../fact.ts';
import type { Hit, Question } from '../recall/rank.ts';

export interface Near {
  fact: Fact;
  /** From 0 for an unrelated text to 1 for the same one. */
  closeness: number;
}

/** The closest fact gains as much as the best match of words has, so neither side can crowd out the other. */
export function fuse(byWords: Hit[], near: Near[], { limit, explain }: Question): Hit[] {
  const hits = new Map(byWords.map((hit) => [hit.fact.id, hit]));
  const weight = byWords[0]?.score && near[0] ? byWords[0].score / near[0].closeness : 1;
  for (const { fact, closeness } of near) {
    const { score = 0, why = [] } = hits.get(fact.id) ?? {};
    const part = { reason: `close in meaning (${closeness.toFixed(2)})`, score: closeness * weight };
    hits.set(fact.id, { fact, score: score + part.score, ...(explain && { why: [...why, part] }) });
  }
  return [...hits.values()].sort((a, b) => b.score - a.score).slice(0, limit);
}
