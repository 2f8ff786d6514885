import type { Candidate } from './choose.ts';
import { BrainFailure } from './failure.ts';
import { alone, HERE, type Lender, partsOf, same } from './lenders.ts';
import { isApiKind } from './settings.ts';

type Entry = Candidate | string;

/** An agent's list as brains, each once, and as a sentence for each entry that names none. */
export function lineUp(wanted: string[] | undefined, known: Candidate[], lenders = alone): Entry[] {
  const line = (wanted ?? ['*']).flatMap((typed): Entry[] => {
    const entry = typed.trim();
    const { name, machine } = partsOf(entry);
    const places = lenders(machine);
    const found = places.flatMap((place): Entry[] => {
      if (typeof place === 'string') return [`The brain "${entry}" is not here: ${place}`];
      return place === HERE ? matching(entry, known) : lentBy(place, entry);
    });
    if (found.length > 0) return found;
    const others = places.flatMap((place) => (typeof place === 'object' ? place.name : []));
    if (others.length > 0)
      return [
        `The brain "${entry}" is not offered by ${others.join(' or ')}. See \`crewfold machine list\`.`,
      ];
    return name === '*'
      ? []
      : [`The brain "${entry}" is unknown on this device. See \`crewfold brain list\`.`];
  });
  const keyOf = (entry: Entry) => (typeof entry === 'string' ? entry : entry.settings.name);
  return [...new Map(line.map((entry) => [keyOf(entry), entry])).values()];
}

function matching(entry: string, known: Candidate[]): Candidate[] {
  const { apiOnly, name } = partsOf(entry);
  // An ACP agent is added as an API is, and can be named like one.
  const pool = known.filter(({ settings: { kind } }) => !apiOnly || isApiKind(kind) || kind === 'acp');
  if (name === '*') return pool.filter(({ absent }) => !absent);
  const match =
    pool.find(({ settings }) => settings.name === name) ??
    pool.find(({ settings }) => same(settings.name, name));
  return match ? [match] : [];
}

function lentBy({ name: machine, brains }: Lender, entry: string): Candidate[] {
  if (!brains) {
    const problem = new BrainFailure('brain-unreachable', `is skipped, since ${machine} is offline.`);
    return [{ settings: { name: `${partsOf(entry).name}@${machine}`, kind: 'acp' }, absent: false, problem }];
  }
  const offered = brains.map((lent) => ({
    settings: lent.settings,
    absent: false,
    problem: undefined,
    lent,
  }));
  return matching(entry, offered).map((each) => ({
    ...each,
    settings: { ...each.settings, name: `${each.settings.name}@${machine}` },
  }));
}
