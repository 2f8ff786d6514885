import { spellingOf } from '../../engine/views/loose-values.ts';
import { slugOf } from '../names.ts';

/** The group of a fact that lies directly in `memory/`. */
export const DEFAULT_GROUP = 'notes';

/** Each group's folder, in the order of a listing, and what else people call it. */
const SPELLINGS = {
  you: 'me, user, about you, about me, вы, ты, я, обо мне, о вас',
  preferences: 'preference, prefs, предпочтения, предпочтение',
  people: 'person, persons, люди, человек',
  places: 'place, места, место',
  projects: 'project, проекты, проект',
  timeline: 'timelines, хроника, хронология',
  'how-you-like-things': 'how you like, how i like things, как вы любите, как ты любишь, как я люблю',
  [DEFAULT_GROUP]: 'note, заметки, заметка',
};

export const GROUPS = Object.keys(SPELLINGS);

const bySpelling = new Map(
  Object.entries(SPELLINGS).flatMap(([group, others]) =>
    [group, ...others.split(',')].map((name) => [spellingOf(name), group] as const),
  ),
);

export const knownGroup = (name: unknown): string | undefined =>
  typeof name === 'string' ? bySpelling.get(spellingOf(name)) : undefined;

/** The folder for a group as someone typed it. An unknown one gets a folder of its own. */
export const groupFolder = (name = ''): string => knownGroup(name) ?? (slugOf(name) || DEFAULT_GROUP);

/** A known folder decides, then a known `group` field, then the folder whatever its name. */
export function groupOf(id: string, field: unknown): string {
  const folder = id.includes('/') ? id.slice(0, id.indexOf('/')) : undefined;
  return knownGroup(folder) ?? knownGroup(field) ?? folder ?? DEFAULT_GROUP;
}
