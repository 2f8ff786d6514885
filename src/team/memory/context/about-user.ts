import type { Team } from '../../team.ts';
import type { Fact } from '../fact.ts';
import { holds } from '../standing.ts';

const GROUPS = ['you', 'how-you-like-things', 'preferences'];

/** An outside fact would make every turn one that has read outside content. */
const belongs = (fact: Fact) => GROUPS.includes(fact.group) && !fact.outside && holds(fact);

const inOrder = (a: Fact, b: Fact) =>
  (b.importance ?? 0) - (a.importance ?? 0) ||
  GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group) ||
  Number((b.created ?? '') > (a.created ?? '')) - Number((b.created ?? '') < (a.created ?? '')) ||
  (a.id < b.id ? -1 : 1);

const lists = new WeakMap<Team, { facts: Fact[]; changed: Set<string> }>();

/** The most important first. Only the first call looks at every fact; later ones take in what has changed. */
export function aboutUser(team: Team): readonly Fact[] {
  const all = team.views.collection('facts');
  const known = lists.get(team);
  const list = known ?? { facts: all.list({ where: belongs }).sort(inOrder), changed: new Set<string>() };
  const { facts, changed } = list;
  if (!known) {
    lists.set(team, list);
    all.subscribe((events) => {
      for (const { id } of events) changed.add(id);
    });
  }
  if (changed.size === 0) return facts;
  const fresh = [...changed].flatMap((id) => all.get(id) ?? []).filter(belongs);
  list.facts = [...facts.filter(({ id }) => !changed.has(id)), ...fresh].sort(inOrder);
  changed.clear();
  return list.facts;
}
