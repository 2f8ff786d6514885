import type { Agent } from '../../agents/agent.ts';
import { HUB } from '../../conversations/letter.ts';
import { readFile, search } from '../../turns/reading-tools.ts';
import { mayUse, type Place } from '../../turns/tool.ts';
import type { Reader } from '../privacy/reader.ts';
import { memoryTools } from '../tools.ts';

/** Sees only what is shared. */
export const ANYONE: Reader = { agent: undefined };

export const mayReadMemory = (agent: Agent): boolean =>
  [readFile, search, ...memoryTools.filter(({ onlyReads }) => onlyReads)].some((tool) => mayUse(agent, tool));

/** Where other agents read the reply, a private fact is not volunteered. The agent can still look it up. */
export function readerIn({ agent, conversation, cause }: Place): Reader {
  const isFromColleague = cause !== undefined && cause.from !== 'user' && cause.from !== HUB;
  const isOverheard = conversation.kind === 'group' || isFromColleague || cause?.replyTo || cause?.channel;
  return isOverheard ? ANYONE : { agent: agent.id };
}
