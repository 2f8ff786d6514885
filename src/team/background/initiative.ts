import type { Agent } from '../agents/agent.ts';
import type { Letter } from '../conversations/letter.ts';

const TOP = 2;
const DEFAULT = 1;

/** What an agent replies when a background run has found nothing that the user needs. */
export const NOTHING_NEW = 'NOTHING_NEW';

/** Any other word in the reply may be what the user is waiting for. */
export const isQuiet = (reply: string): boolean => reply.replace(/[\s*`."]/g, '') === NOTHING_NEW;

/** Whether the agent may only read, notify, remember, post and propose in answer to this. */
export const isHeldBack = ({ initiative = DEFAULT }: Agent, cause?: Pick<Letter, 'background'>): boolean =>
  cause?.background !== undefined && initiative < TOP;

const CONDUCT = [
  'Do only what it asks, and suggest nothing more. You can only read, notify, remember and post. If it asks for more, use propose.',
  'You can only read, notify, remember and post. For anything else that it asks for, or that would clearly help, use propose.',
  'Act by yourself, within what it asks for, and say what you did.',
];

/** For the instructions of a background run. */
export function conductOf(agent: Agent, { background, channel }: Letter): string | undefined {
  if (!background) return undefined;
  const goes = channel ? `is posted in the channel ${channel}` : "reaches the user's inbox";
  return (
    `This turn goes back to ${background}, and the user is not there. ${CONDUCT[agent.initiative ?? DEFAULT]} ` +
    `Your reply ${goes}, so write it for them. If there is nothing that they need to hear, reply only ${NOTHING_NEW}; ` +
    'never do that for a reminder.'
  );
}
