import { findAgent } from '../agents/definitions.ts';
import { findChannel } from '../channels/posts.ts';
import type { Team } from '../team.ts';
import type { Watch } from './watch.ts';

/** The id of the agent that a watch wakes: its channel's keeper, or else the one that it names. */
export function wokenBy(
  team: Team,
  { agent, channel }: Pick<Watch, 'agent' | 'channel'>,
): string | undefined {
  const keeper = channel && findChannel(team, channel)?.agent;
  return ((keeper && findAgent(team, keeper)) || findAgent(team, agent))?.id;
}
