import type { Draft } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { addToDialog } from '../conversations/dialog.ts';
import { channelFolder } from '../layout.ts';
import { isSameName } from '../settings/lists.ts';
import type { Team } from '../team.ts';
import type { TurnContext } from '../turns/tool.ts';
import type { Channel } from './channel.ts';

/** By its id, or else by an id or a title in any letter case. */
export function findChannel(team: Team, name: string): Channel | undefined {
  const all = team.views.collection('channels');
  const where = ({ id, title }: Channel) => isSameName(name, id) || isSameName(name, title);
  return all.get(name) ?? all.list({ where, limit: 1 })[0];
}

export function existingChannel(team: Team, name: string): Channel {
  const channel = findChannel(team, name);
  if (channel) return channel;
  throw new CrewfoldError(
    'not-found',
    'no-channel',
    `There is no channel "${name}". See \`crewfold channel list\`.`,
  );
}

/** Posts are kept as a conversation's messages are. */
export function addPost(draft: Draft, turn: TurnContext, channel: string, text: string): Promise<void> {
  const { team, agent, author, cause } = turn;
  const outside = turn.hasReadOutside() || undefined;
  const post = { agent: agent.id, turn: author.turn, late: cause.late, outside, text };
  return addToDialog(team, draft, channelFolder(channel), { role: 'agent', ...post });
}
