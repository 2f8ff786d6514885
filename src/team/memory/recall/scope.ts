import type { Catalogue } from '../../../engine/views/search/catalogue.ts';
import { termsOf } from '../../../engine/views/search/terms.ts';
import type { Team } from '../../team.ts';
import type { Fact } from '../fact.ts';
import { dayNumberOf } from './period.ts';

/** What ranking keeps of every fact, so that a question reads only the facts that it returns. */
export interface Card {
  /** Only what says who may see it, when it holds and how much it matters. */
  fact: Fact;
  /** The terms of `about`, and the word that it starts with. */
  subjects: string[];
  /** When it was learnt, and from when it is true, as day numbers. `NaN` if it does not say. */
  learnt: number;
  since: number;
  /** The terms that it starts with, without stop words. Read when first needed. */
  opening: string[] | undefined;
}

/** The facts that a question may get. Every count is of these alone, so no other fact changes a score. */
export interface Scope {
  catalogue: Catalogue<Card>;
  documents: number[];
  /** By document: `OUTSIDE`, `UNDATED`, or a small number that the facts of one day share. */
  days: Int32Array;
  dayCount: number;
  /** The documents that are about each term. */
  about: Map<string, number[]>;
  meanLength: number;
}

export const OUTSIDE = 0;
export const UNDATED = 1;
const MOST_KEPT = 16;
const FIRST_WORD = /[\p{L}\p{N}]{1,64}/u;

const kept = new WeakMap<Catalogue<Card>, Map<string, Scope>>();

function cardOf({ id, path, group, text, about = [], importance, ...fact }: Fact): Card {
  const { created, since, until, replacedBy, confirmed, private: owner } = fact;
  return {
    // Every field is named, since objects of one shape are several times quicker to go through.
    fact: {
      id,
      path,
      group,
      text: '',
      importance,
      created,
      since,
      until,
      replacedBy,
      confirmed,
      private: owner,
    },
    subjects: termsOf(about.join(' ')).concat(termsOf(FIRST_WORD.exec(text)?.[0] ?? '').slice(0, 1)),
    learnt: dayNumberOf(created ?? ''),
    since: dayNumberOf(since ?? created ?? ''),
    opening: undefined,
  };
}

/** `key` must tell apart all that `admits` depends on. */
export function scopeOf(team: Team, key: string, admits: (fact: Fact) => boolean): Scope {
  const catalogue = team.views.catalogue('facts', cardOf);
  const scopes = kept.get(catalogue) ?? new Map<string, Scope>();
  const scope = scopes.get(key) ?? newScope(catalogue, admits);
  if (scopes.size > MOST_KEPT) scopes.clear();
  kept.set(catalogue, scopes.set(key, scope));
  return scope;
}

function newScope(catalogue: Catalogue<Card>, admits: (fact: Fact) => boolean): Scope {
  const { cards, lengths } = catalogue;
  const documents: number[] = [];
  const days = new Int32Array(cards.length);
  const numbers = new Map([[Number.NaN, UNDATED]]);
  const about = new Map<string, number[]>();
  let length = 0;
  cards.forEach((card, document) => {
    if (!card || !admits(card.fact)) return;
    if (!numbers.has(card.learnt)) numbers.set(card.learnt, numbers.size + 1);
    days[document] = numbers.get(card.learnt) as number;
    documents.push(document);
    for (const term of card.subjects) if (!about.get(term)?.push(document)) about.set(term, [document]);
    length += lengths[document] as number;
  });
  return {
    catalogue,
    documents,
    about,
    days,
    dayCount: numbers.size + 1,
    meanLength: length / documents.length,
  };
}

/** BM25's weight for something that this many of the facts have. Above zero even if all do. */
export const rarityOf = ({ documents }: Scope, holders: number): number =>
  Math.log(1 + (documents.length - holders + 0.5) / (holders + 0.5));
