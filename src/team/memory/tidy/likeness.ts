import { eachTerm } from '../../../engine/views/search/terms.ts';

function termsIn(text: string): Set<string> {
  const terms = new Set<string>();
  eachTerm(text, 'query', (term) => terms.add(term));
  return terms;
}

/** Words that any two facts about the user may share. */
const COMMON = termsIn(
  `the user a an i my is am are was has have to of in on at for and with that s
   пользователь я у меня в на и с к это 用户 用户的 我的`,
);

/** The share of the shorter text's stems that the other has too, from 0 to 1. */
export function likeness(one: string, other: string): number {
  const [own = [], others = []] = [one, other].map((text) =>
    [...termsIn(text)].filter((term) => !COMMON.has(term)),
  );
  const shared = new Set(others);
  return own.filter((term) => shared.has(term)).length / Math.max(Math.min(own.length, others.length), 1);
}

/** It errs towards yes, since a yes only keeps something from being picked up. */
export const mayRestate = (one: string, other: string): boolean => likeness(one, other) >= 0.5;
