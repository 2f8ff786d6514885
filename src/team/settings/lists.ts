import type { Team } from '../team.ts';
import type { Settings } from './settings.ts';

export const LISTS = ['pinned', 'archived', 'unseated', 'deleted'] as const;
export type List = (typeof LISTS)[number];

/** None in a folder that has no team yet. */
export const settingsOf = (team: Team): Settings | undefined =>
  team.views.collection('settings').get('settings');

export const isSameName = (a: string, b: string | undefined): boolean => a.toLowerCase() === b?.toLowerCase();

export const isListed = (team: Team, list: List, id: string): boolean =>
  settingsOf(team)?.[list]?.some((entry) => isSameName(entry, id)) ?? false;

/** The fields of the settings that change when `id` joins (`true`) or leaves these lists. */
export function listsWith(team: Team, id: string, wanted: Partial<Record<List, boolean>>) {
  const fields: Partial<Record<List, string[]>> = {};
  for (const list of LISTS) {
    if (wanted[list] === undefined || wanted[list] === isListed(team, list, id)) continue;
    const others = settingsOf(team)?.[list]?.filter((entry) => !isSameName(entry, id)) ?? [];
    fields[list] = wanted[list] ? [...others, id] : others;
  }
  return fields;
}

export const IN_NO_LIST = { pinned: false, archived: false, unseated: false, deleted: false };
