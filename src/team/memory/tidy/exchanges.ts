import { allAgents, findAgent } from '../../agents/definitions.ts';
import { conversationOf } from '../../conversations/address.ts';
import { readBack } from '../../conversations/dialog.ts';
import type { Message } from '../../conversations/transcript.ts';
import type { Team } from '../../team.ts';
import { keepersIn } from '../privacy/keepers.ts';
import type { Ledger } from './ledger.ts';

/** Whose brains see a part of the work. With no `agent`, the main bot's. */
export interface Desk {
  agent?: string | undefined;
  /** It sees that agent's private facts and no others, and what it picks up is private too. */
  isPrivate?: boolean | undefined;
}

/** A message of the user's, and the replies to it. */
export interface Exchange {
  desk: Desk;
  conversation: string;
  agent: string | undefined;
  asked: Message;
  replies: Message[];
  /** A turn in it wrote a private fact. */
  isMarked: boolean;
}

export const messagesOf = ({ asked, replies }: Exchange): Message[] => [asked, ...replies];

/** A dialog goes to no brain that its agent could not use. A group has no such brain if one member is particular. */
function deskFor(team: Team, members: string[]): Desk | undefined {
  const keepers = keepersIn(team);
  const keeps = (id: string) => keepers.has(id.toLowerCase());
  const agent = members.find((id) => keeps(id) || findAgent(team, id)?.machines?.length);
  if (agent === undefined) return {};
  return members.length === 1 ? { agent, isPrivate: keeps(agent) } : undefined;
}

/** What the user has said since the last tidying, oldest first. `busy` conversations have a turn under way, and wait. */
export async function unreadExchanges(team: Team, ledger: Ledger, busy: string[]): Promise<Exchange[]> {
  const ids = [...allAgents(team), ...team.views.collection('conversations').list()].map(({ id }) => id);
  const exchanges: Exchange[] = [];
  for (const id of new Set(ids)) {
    const { kind, members = [] } = conversationOf(team, id) ?? {};
    const desk = deskFor(team, members);
    if (!kind || kind === 'setup' || !desk || busy.includes(id)) continue;
    let replies: Message[] = [];
    const marked = new Set<string | undefined>();
    await readBack(team, id, (message) => {
      if (message.at <= (ledger.read.get(id) ?? '')) return false;
      if (message.private) marked.add(message.turn);
      if (message.role === 'agent') replies.unshift(message);
      if (message.role !== 'user') return true;
      const own = replies.filter(({ turn }) => kind === 'group' || turn === message.turn);
      const agent = own[0]?.agent ?? members[0];
      const isMarked = [message, ...own].some(({ turn }) => marked.has(turn));
      exchanges.push({ desk, conversation: id, agent, asked: message, replies: own, isMarked });
      replies = [];
      return true;
    });
  }
  return exchanges.sort((a, b) => (a.asked.at < b.asked.at ? -1 : 1));
}
