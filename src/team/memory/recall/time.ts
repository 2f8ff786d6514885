import type { Fact } from '../fact.ts';
import { endOf, holds, startOf } from '../standing.ts';
import { dayNumberOf, type Period } from './period.ts';
import { type Card, rarityOf, type Scope } from './scope.ts';

/** As a multiple of what a word would count that as many facts have. */
const WEIGHT = 2;
/** People tell of a thing for some days after it, and less often before. */
const DAYS_AFTER = 14;
const DAYS_BEFORE = 7;
const YEAR_DAYS = 365.25;

/** Whether it was true on any day of the period. */
export function heldIn(fact: Fact, { from, to }: Period): boolean {
  const start = startOf(fact) ?? from;
  return start <= to && holds(fact, start > from ? start : from);
}

/** Scores a fact for being from that time, or for having held then and ended since. */
export function timeScorer(scope: Scope, period: Period): (card: Card) => number {
  const [from, to] = [dayNumberOf(period.from), dayNumberOf(period.to)];
  const nearness = (day: number) => {
    const years = period.isYearly ? Math.round((day - (from + to) / 2) / YEAR_DAYS) : 0;
    const moved = day - Math.round(years * YEAR_DAYS);
    return Math.max(0, 1 - Math.max(0, (from - moved) / DAYS_BEFORE, (moved - to) / DAYS_AFTER)) || 0;
  };
  const closeness = ({ fact, learnt, since }: Card) =>
    endOf(fact) && heldIn(fact, period) ? 1 : Math.max(nearness(learnt), nearness(since));
  const fitting = scope.documents.filter(
    (document) => closeness(scope.catalogue.cards[document] as Card) >= 0.5,
  );
  const weight = WEIGHT * rarityOf(scope, fitting.length);
  return (card) => weight * closeness(card);
}
