/**
 * Models differ in how alike they find unrelated texts: some give 0.1, others 0.8. A question's likeness to these
 * sentences shows that level, for any model and however few facts there are. Each language has four.
 */
export const UNRELATED = [
  'Basalt cools into six-sided columns.',
  'The second verse rhymes with the fourth.',
  'A hinge is held by three brass screws.',
  'Every even number above two is composite.',
  'Хвост кометы направлен от звезды.',
  'У старого маяка сто две ступени.',
  'Причастный оборот выделяется запятыми.',
  'Медная проволока со временем зеленеет.',
  '潮汐由月球的引力引起。',
  '这枚邮票的齿孔不整齐。',
  '三角形的内角和是一百八十度。',
  '苔藓长在石头的背阴面。',
];

/** A fact must be this far along the way from unrelated to identical. */
export const FLOOR = 0.2;

/** The third highest, since a question may happen to touch one or two of the subjects. */
export const unrelatedLevel = (similarities: number[]): number =>
  Math.min(Math.max(similarities.toSorted((a, b) => b - a)[2] ?? 0, 0), 0.99);
