import type { OpenFolder } from '../engine/open-folder.ts';
import { collections } from './collections.ts';
import { settings } from './settings/settings.ts';

export const teamCollections = { ...collections, settings };

/** A data folder, open with the team's kinds of file. */
export type Team = OpenFolder<typeof teamCollections>;

export interface Moment {
  /** `YYYY-MM-DD`, as in file names. */
  date: string;
  time: string;
  instant: string;
}

/** The time as the team's clock shows it. */
export function momentOf(team: Team, now: Date): Moment {
  const timeZone = team.views.collection('settings').get('settings')?.timezone;
  const [date = '', time = ''] = now.toLocaleString('sv-SE', { timeZone }).split(' ');
  return { date, time: time.slice(0, 5), instant: now.toISOString() };
}
