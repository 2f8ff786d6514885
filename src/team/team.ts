import type { OpenFolder } from '../engine/open-folder.ts';
import { collections } from './collections.ts';
import { conversations } from './conversations/conversation.ts';
import { outbox } from './conversations/letter.ts';
import { settingsOf } from './settings/lists.ts';
import { settings } from './settings/settings.ts';

export const teamCollections = { ...collections, settings, conversations, outbox };

/** A data folder, open with the team's kinds of file. */
export type Team = OpenFolder<typeof teamCollections>;

export interface Moment {
  /** `YYYY-MM-DD`, as in file names. */
  date: string;
  time: string;
  instant: string;
}

/** Making one takes a hundred times as long as using it. */
const clocks = new Map<string | undefined, Intl.DateTimeFormat>();

function clockOf(team: Team): Intl.DateTimeFormat {
  const timeZone = settingsOf(team)?.timezone;
  const clock =
    clocks.get(timeZone) ??
    new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' });
  clocks.set(timeZone, clock);
  return clock;
}

export const timeZoneOf = (team: Team): string => clockOf(team).resolvedOptions().timeZone;

/** The time as the team's clock shows it. */
export function momentOf(team: Team, now: Date): Moment {
  const [date = '', time = ''] = clockOf(team).format(now).split(' ');
  return { date, time, instant: now.toISOString() };
}
