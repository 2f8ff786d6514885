import { eachTerm } from '../../../engine/views/search/terms.ts';
import { isStopWord, PARTICLES } from '../recall/stop-words.ts';

/** Any two facts may share it. */
const THE_USER = /\buser(['’]s)?\b|пользовател\p{L}*|用户/gu;

function stemsIn(text: string): Set<string> {
  const stems = new Set<string>();
  const telling = text
    .toLowerCase()
    .replace(THE_USER, ' ')
    .replace(PARTICLES, ' ')
    .replace(/\p{L}+/gu, (word) => (isStopWord(word) ? '' : word));
  eachTerm(telling, 'query', (stem) => stems.add(stem));
  return stems;
}

/** The share of the shorter text's stems that the other has too, from 0 to 1. */
export function likeness(one: string, other: string): number {
  const [own, others] = [stemsIn(one), stemsIn(other)];
  return [...own].filter((stem) => others.has(stem)).length / Math.max(Math.min(own.size, others.size), 1);
}

/** It errs towards yes, since a yes only keeps something from being picked up. */
export const mayRestate = (one: string, other: string): boolean => likeness(one, other) >= 0.5;
