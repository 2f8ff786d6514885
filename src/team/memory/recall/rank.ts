import { momentOf, type Team } from '../../team.ts';
import { brokenFacts } from '../broken.ts';
import type { Fact } from '../fact.ts';
import { maySee, type Reader } from '../privacy/reader.ts';
import { holds } from '../standing.ts';
import { type Period, periodIn, plainOf } from './period.ts';
import { scopeOf } from './scope.ts';
import { score } from './score.ts';
import { heldIn } from './time.ts';
import { abridged, wordsOf } from './words.ts';

export interface Question {
  text: string;
  reader: Reader;
  limit: number;
  /** `YYYY-MM-DD`: answer from what held on that day. */
  asOf?: string | undefined;
  explain?: boolean | undefined;
  /** For finding a file: retired and unconfirmed facts follow with a score of 0, and stop words count if they are all there is. */
  everything?: boolean | undefined;
}

export interface Hit {
  fact: Fact;
  score: number;
  /** With `explain`: the parts of the score. */
  why?: { reason: string; score: number }[];
}

const FUTURE = /\b(?:will|next|going to|upcoming)\b|'ll\b|буд[уе]|следующ|将|明年|打算/i;

/** Best first, with no model. Only what the reader may see. */
export function rank(team: Team, { reader, limit, asOf, explain, everything, ...question }: Question): Hit[] {
  if (!(limit >= 1)) return [];
  const text = abridged(question.text);
  const { date: today, instant } = momentOf(team, new Date());
  const period = periodIn(text, asOf ?? today);
  const isOver = period && period.to < today && !(period.isYearly && FUTURE.test(text));
  const past = isOver && asOf === undefined ? period : undefined;
  const isCurrent = (fact: Fact) => holds(fact, asOf) || (past !== undefined && heldIn(fact, past));

  const telling = wordsOf(text);
  const words = everything && telling.length === 0 ? wordsOf(text, true) : telling;
  const time: Period | undefined =
    period ?? (asOf && text.trim() && words.length === 0 ? { from: asOf, to: asOf, words: asOf } : undefined);
  const isTimeAlone = time && wordsOf(plainOf(text).replace(time.words, ' ')).length === 0;
  // A file that cannot be read keeps its last good value, and the edit that broke it may have made it private.
  const broken = reader === 'user' ? new Set<string>() : brokenFacts(team);
  const isShown = (fact: Fact) => maySee(reader, fact) && !(broken.size > 0 && broken.has(fact.path));
  const among = (current: boolean, most: number) => {
    // What holds now depends on the date in more than one time zone, and so may change at any hour.
    const key = JSON.stringify([
      reader,
      current,
      instant.slice(0, 13),
      asOf,
      past?.from,
      past?.to,
      ...broken,
    ]);
    const scope = scopeOf(team, key, (fact) => isShown(fact) && isCurrent(fact) === current);
    return score(team, scope, { words, time, isTimeAlone, limit: most, explain });
  };
  const hits = among(true, limit);
  if (!everything || hits.length >= limit) return hits;
  return hits.concat(among(false, limit - hits.length).map(({ fact }) => ({ fact, score: 0 })));
}
