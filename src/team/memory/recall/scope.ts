import type { Catalogue } from '../../../engine/views/search/catalogue.ts';
import { termsOf } from '../../../engine/views/search/terms.ts';
import type { Team } from '../../team.ts';
import type { Fact } from '../fact.ts';
import { dayNumberOf } from './period.ts';

/** What ranking keeps of every fact, so that a question reads only the facts that it returns. */
export interface Card {
  /** Without its words. */
  fact: Fact;
  /** The terms of `about`, and the word that it starts with. */
  subjects: string[];
  /** When it was learnt, and from when it is true, as day numbers. `NaN` if it does not say. */
  learnt: number;
  since: number;
}

/** The facts that a question may get. Every count is of these alone, so no other fact changes a score. */
export interface Scope {
  catalogue: Catalogue<Card>;
  documents: number[];
  /** By document: `OUTSIDE`, `UNDATED`, or a small number that the facts of one day share. */
  days: Int32Array;
  dayCount: number;
  meanLength: number;
}

export const OUTSIDE = 0;
export const UNDATED = 1;
const MOST_KEPT = 16;
const OPENING = /[\p{L}\p{N}]{1,64}/u;

const kept = new WeakMap<Catalogue<Card>, Map<string, Scope>>();

function cardOf({ text, title: _title, tags: _tags, about = [], ...fields }: Fact): Card {
  const { created = '', since = created } = fields;
  return {
    fact: { ...fields, text: '' },
    subjects: termsOf(about.join(' ')).concat(termsOf(OPENING.exec(text)?.[0] ?? '').slice(0, 1)),
    learnt: dayNumberOf(created),
    since: dayNumberOf(since),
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
  let length = 0;
  cards.forEach((card, document) => {
    if (!card || !admits(card.fact)) return;
    if (!numbers.has(card.learnt)) numbers.set(card.learnt, numbers.size + 1);
    days[document] = numbers.get(card.learnt) as number;
    documents.push(document);
    length += lengths[document] as number;
  });
  return { catalogue, documents, days, dayCount: numbers.size + 1, meanLength: length / documents.length };
}

/** BM25's weight for something that this many of the facts have. Above zero even if all do. */
export const rarityOf = ({ documents }: Scope, holders: number): number =>
  Math.log(1 + (documents.length - holders + 0.5) / (holders + 0.5));
