import type { Agent } from '../agents/agent.ts';
import { allAgents, findAgent } from '../agents/definitions.ts';
import { botIndex } from '../layout.ts';
import { isListed, settingsOf } from '../settings/lists.ts';
import { DEFAULT_SEATS } from '../settings/settings.ts';
import type { Team } from '../team.ts';

/** A `bot` has a seat. An `agent` has none, and is started fresh for each job. */
export const STANDINGS = ['bot', 'agent', 'archived'] as const;
export type Standing = (typeof STANDINGS)[number];

/** An index that cannot be read counts too. */
export const hasIndex = (team: Team, id: string): boolean =>
  team.queue.files.has(botIndex(id)) || team.views.collection('bots').get(id) !== undefined;

/** Or would have one, if it were not archived. */
export const holdsSeat = (team: Team, id: string): boolean =>
  hasIndex(team, id) && !isListed(team, 'unseated', id);

export function standingOf(team: Team, id: string): Standing {
  if (isListed(team, 'archived', id)) return 'archived';
  return holdsSeat(team, id) ? 'bot' : 'agent';
}

/** None while the settings name no bot with a seat. */
export function mainBot(team: Team): string | undefined {
  const named = settingsOf(team)?.mainBot;
  const id = named && findAgent(team, named)?.id;
  // An agent chooses its own name, so a name must never make it the main bot.
  return id && id.toLowerCase() === named.toLowerCase() && standingOf(team, id) === 'bot' ? id : undefined;
}

export const isPinned = (team: Team, id: string): boolean => isListed(team, 'pinned', id);

export const seatedBots = (team: Team): Agent[] =>
  allAgents(team).filter(({ id }) => standingOf(team, id) === 'bot');

export const seatsOf = (team: Team): number => settingsOf(team)?.seats ?? DEFAULT_SEATS;
