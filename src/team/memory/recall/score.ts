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
  const factOf = ({ fact }: Card) => facts.get(fact.id) as Fact;
  const { documents, scores, counts, partsOf } = match(scope, words);

  const nearness = time && timeScorer(scope, time);
  const timeOf = (card: Card) =>
    nearness?.(card) || (time && isTimeAlone && heldIn(card.fact, time) ? HELD : 0);
  const candidates = isTimeAlone
    ? scope.documents.filter((one) => counts[one] || timeOf(cardOf(one)))
    : documents;
  if (time) for (const document of candidates) (scores[document] as number) += timeOf(cardOf(document));

  const terms = words.map(({ term }) => term);
  const isNamed = new Uint8Array(scores.length);
  for (const term of terms) for (const document of scope.about.get(term) ?? []) isNamed[document] = 1;
  for (const document of candidates) if (isNamed[document]) (scores[document] as number) *= 1 + SUBJECT;

  const best = bestOf(candidates, scores, Math.max(limit, FACTS_READ), (a, b) =>
    inTurn(cardOf(a), cardOf(b)),
  );
  const placed = best.map((document, place) => {
    const card = cardOf(document);
    const isRead = place < FACTS_READ && (counts[document] as number) > 1;
    if (isRead) card.opening ??= openingOf(factOf(card).text);
    const phrases = isRead ? PHRASE * phrasesIn(card.opening ?? [], terms) : 0;
    return { document, card, phrases, score: (scores[document] as number) + phrases };
  });
  placed.sort((a, b) => b.score - a.score);
  return placed.slice(0, limit).map(({ document, card, phrases, score }) => {
    if (!explain) return { fact: factOf(card), score };
    const subject = words.find(({ term }) => card.subjects.includes(term));
    const why = [
      ...(counts[document] ? partsOf(document) : []),
      { reason: `fits the time, "${time?.words}"`, score: timeOf(card) },
      {
        reason: `is about "${subject?.written}"`,
        score: subject ? ((score - phrases) * SUBJECT) / (1 + SUBJECT) : 0,
      },
      { reason: 'has words in the same order', score: phrases },
    ];
    return { fact: factOf(card), score, why: why.filter((part) => part.score > 0) };
  });
}

/** Of two with one score: the more important, then the newer. */
function inTurn(a: Card, b: Card): number {
  return (
    (b.fact.importance ?? 0) - (a.fact.importance ?? 0) ||
    (b.since || 0) - (a.since || 0) ||
    (a.fact.id < b.fact.id ? -1 : 1)
  );
}

function openingOf(text: string): string[] {
  const words = text
    .slice(0, CHARACTERS_READ)
    .toLowerCase()
    .split(/[\s.,;:!?]+|['’]s\b/);
  return termsOf(words.filter((word) => !isStopWord(word)).join(' '));
}

function phrasesIn(opening: readonly string[], terms: readonly string[]): number {
  const places = opening.map((term) => terms.indexOf(term));
  return new Set(places.filter((place, at) => place > 0 && places[at - 1] === place - 1)).size;
}
