import type { Team } from '../team.ts';

/** A `bot` has a seat. An `agent` has none, and is started fresh for each job. */
export type Standing = 'bot' | 'agent' | 'archived';

export const standingOf = (team: Team, id: string): Standing =>
  team.views.collection('bots').get(id) ? 'bot' : 'agent';

export const mainBot = (team: Team): string | undefined =>
  team.views.collection('settings').get('settings')?.mainBot;

export const isPinned = (_team: Team, _id: string): boolean => false;
