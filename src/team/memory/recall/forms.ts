import verbs from 'english-verbs-irregular/dist/verbs.json' with { type: 'json' };
import plurals from 'irregular-plurals';
import { termsOf } from '../../../engine/views/search/terms.ts';

/** What the stemmers leave after a root: allerg-i and allerg, орех and орех-ов, кош-к and кош-ек. */
const LEFTOVERS = [
  { script: /^[a-z]+$/, shortestRoot: 4, endings: 'i t er or ist ian ic al ship hood ful li'.split(' ') },
  {
    script: /^[а-я]+$/,
    shortestRoot: 3,
    endings: 'а е л к ек ок ет ут ем ит ат ят ов ев н ск ик ник ниц ист ичн ическ ост тел'.split(' '),
  },
];

const RUSSIAN = `жить живу живет жил жила, звать зовут, пить пью пьет пил, идти иду идет шел, ехать еду едет, ребенок ребенка дети детей,
  мать матери, дочь дочери, отец отца, друг друзья, сын сыновья, имя имени, день дня, пес пса`;

let families: Map<string, string[]> | undefined;

function readFamilies(): Map<string, string[]> {
  const found = new Map<string, string[]>();
  const english = Object.entries(verbs).map(([verb, forms]) => [verb, ...forms.flat()]);
  for (const family of [...english, ...plurals, ...RUSSIAN.split(/,\s+/).map((words) => words.split(' '))])
    for (const word of family) found.set(word, [...(found.get(word) ?? []), ...family]);
  return found;
}

/** The other terms that a fact may have for this word: its irregular forms, and words from the same root. */
export function formsOf(word: string, term: string): string[] {
  families ??= readFamilies();
  const forms = new Set(termsOf((families.get(word) ?? families.get(term) ?? []).join(' ')));
  const { endings = [], shortestRoot = 0 } = LEFTOVERS.find(({ script }) => script.test(term)) ?? {};
  const roots = endings
    .filter((ending) => term.endsWith(ending))
    .map((ending) => term.slice(0, -ending.length));
  for (const root of [term, ...roots]) {
    if (root.length < shortestRoot) continue;
    forms.add(root);
    for (const ending of endings) forms.add(root + ending);
  }
  forms.delete(term);
  return [...forms];
}
