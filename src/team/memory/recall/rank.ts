import type { Team } from '../../team.ts';
import type { Fact } from '../fact.ts';
import { maySee, type Reader } from '../privacy/reader.ts';
import { holds } from '../standing.ts';

export interface Question {
  text: string;
  reader: Reader;
  limit: number;
  /** `YYYY-MM-DD`: answer from what held on that day. */
  asOf?: string | undefined;
  explain?: boolean | undefined;
}

export interface Hit {
  fact: Fact;
  score: number;
  /** With `explain`: the parts of the score. */
  why?: { reason: string; score: number }[];
}

/** Best first, with no model. Only what the reader may see. */
export function rank(team: Team, { text, reader, limit, asOf }: Question): Hit[] {
  const facts = team.views.collection('facts');
  return team.views
    .search(text, { in: 'facts', limit: facts.size })
    .flatMap(({ id, score }) => {
      const fact = facts.get(id);
      return fact && maySee(reader, fact) && holds(fact, asOf) ? { fact, score } : [];
    })
    .slice(0, limit);
}
