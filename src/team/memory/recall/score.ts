import { bestOf } from '../../../engine/views/search/best.ts';
import { termsOf } from '../../../engine/views/search/terms.ts';
import type { Team } from '../../team.ts';
import type { Fact } from '../fact.ts';
import { match } from './match.ts';
import type { Period } from './period.ts';
import type { Hit } from './rank.ts';
import type { Card, Scope } from './scope.ts';
import { isStopWord } from './stop-words.ts';
import { heldIn, timeScorer } from './time.ts';
import type { Word } from './words.ts';

/** The share that is added for being about someone or something that the question names. */
const SUBJECT = 0.3;
/** For each two words that follow one another in both. The index has no positions, so only the best facts are read for it. */
const PHRASE = 1;
const FACTS_READ = 20;
const CHARACTERS_READ = 300;
/** For a question that names only a time: what held then, but is not from then, comes last. */
const HELD = 0.01;

export interface Query {
  words: Word[];
  time: Period | undefined;
  /** It asks about nothing but the time, so a fact needs none of its words. */
  isTimeAlone: boolean | undefined;
  limit: number;
  explain: boolean | undefined;
}

export function score(team: Team, scope: Scope, { words, time, isTimeAlone, limit, explain }: Query): Hit[] {
  const facts = team.views.collection('facts');
  const cardOf = (document: number) => scope.catalogue.cards[document] as Card;
  const factOf = (document: number) => facts.get(cardOf(document).fact.id) as Fact;
  const { documents, scores, partsOf } = match(scope, words);

  const nearness = time && timeScorer(scope, time);
  const timeOf = (card: Card) =>
    nearness?.(card) || (time && isTimeAlone && heldIn(card.fact, time) ? HELD : 0);
  const terms = words.map(({ term }) => term);
  const subjectOf = ({ subjects }: Card) => terms.findIndex((term) => subjects.includes(term));
  const candidates = isTimeAlone
    ? scope.documents.filter((one) => scores[one] || timeOf(cardOf(one)))
    : documents;
  for (const document of candidates) {
    const card = cardOf(document);
    scores[document] =
      ((scores[document] as number) + timeOf(card)) * (subjectOf(card) < 0 ? 1 : 1 + SUBJECT);
  }

  const best = bestOf(candidates, scores, Math.max(limit, FACTS_READ), (a, b) =>
    inTurn(cardOf(a), cardOf(b)),
  );
  const hits = best.map((document, place) => {
    const fact = factOf(document);
    const before = scores[document] as number;
    const phrases = place < FACTS_READ && terms.length > 1 ? PHRASE * phrasesIn(fact.text, terms) : 0;
    const hit: Hit = { fact, score: before + phrases };
    if (!explain) return hit;
    const subject = words[subjectOf(cardOf(document))];
    const ofWords = documents.includes(document) ? partsOf(document) : [];
    hit.why = [
      ...ofWords,
      { reason: `fits the time, "${time?.words}"`, score: timeOf(cardOf(document)) },
      { reason: `is about "${subject?.written}"`, score: subject ? before - before / (1 + SUBJECT) : 0 },
      { reason: 'has words in the same order', score: phrases },
    ].filter((part) => part.score > 0);
    return hit;
  });
  return hits.sort((a, b) => b.score - a.score).slice(0, limit);
}

/** Of two with one score: the more important, then the newer. */
function inTurn(a: Card, b: Card): number {
  return (
    (b.fact.importance ?? 0) - (a.fact.importance ?? 0) ||
    (b.since || 0) - (a.since || 0) ||
    (a.fact.id < b.fact.id ? -1 : 1)
  );
}

function phrasesIn(text: string, terms: readonly string[]): number {
  const words = text
    .slice(0, CHARACTERS_READ)
    .toLowerCase()
    .split(/[\s.,;:!?]+|['’]s\b/);
  const places = termsOf(words.filter((word) => !isStopWord(word)).join(' ')).map((term) =>
    terms.indexOf(term),
  );
  return new Set(places.filter((place, at) => place > 0 && places[at - 1] === place - 1)).size;
}
