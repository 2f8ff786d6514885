import type { Team } from '../../team.ts';

/** By the id of each private fact, its agent. */
const indexes = new WeakMap<Team, Map<string, string>>();

/** The agents that have a private fact, in small letters. Only the first call reads every fact. */
export function keepersIn(team: Team): Set<string> {
  const view = team.views.collection('facts');
  const index = indexes.get(team) ?? new Map<string, string>();
  const note = ({ id }: { id: string }) => {
    const keeper = view.get(id)?.private;
    if (keeper === undefined) index.delete(id);
    else index.set(id, keeper.toLowerCase());
  };
  if (!indexes.has(team)) {
    indexes.set(team, index);
    view.list().forEach(note);
    view.subscribe((events) => events.forEach(note));
  }
  return new Set(index.values());
}
