import { z } from 'zod';
import { allAgents } from '../agents/definitions.ts';
import { isPinned, mainBot, standingOf } from '../bots/roster.ts';
import type { Team } from '../team.ts';
import type { Conceal } from '../turns/toolbox.ts';
import { readBack } from './dialog.ts';
import { Message } from './transcript.ts';
import { allMarks, unreadIn } from './unread.ts';

const LOOKED_BACK = 200;
const LAST_CHARACTERS = 300;

export const Listed = z.object({
  id: z.string(),
  kind: z.enum(['dialog', 'group', 'job', 'setup']),
  title: z.string(),
  members: z.array(z.string()),
  unread: z.int().describe('Replies that you have not seen, counted up to 99.'),
  undelivered: z.int(),
  working: z.boolean(),
  last: Message.optional().describe('With the start of its text.'),
});
type Listed = z.infer<typeof Listed>;

/** `working` are the conversations with a turn under way. */
export async function listConversations(
  team: Team,
  working: string[],
  all: boolean,
  conceal: Conceal,
): Promise<Listed[]> {
  const dialogs = allAgents(team)
    .filter(({ id }) => standingOf(team, id) === 'bot' || (all && standingOf(team, id) === 'archived'))
    .map(({ id, name }) => ({ id, kind: 'dialog' as const, title: name, members: [id] }));
  const others = team.views.collection('conversations').list({ where: ({ kind }) => all || kind !== 'job' });
  const letters = team.views.collection('outbox').list();
  const marks = await allMarks(team);
  const rows: { row: Listed; rank: number; wrote: string }[] = [];
  for (const { id, kind, title = id, members } of [...dialogs, ...others]) {
    const seen: Message[] = [];
    await readBack(team, id, (message) => seen.push(message) < LOOKED_BACK && message.role !== 'user');
    const last = seen[0] && {
      ...seen[0],
      text: (await conceal(seen[0].text)).slice(0, LAST_CHARACTERS).toWellFormed(),
    };
    const undelivered = letters.filter(({ to, from }) => to === id && from === 'user').length;
    rows.push({
      row: {
        id,
        kind,
        title,
        members,
        unread: await unreadIn(team, id, marks),
        undelivered,
        working: working.includes(id),
        last,
      },
      rank: id === mainBot(team) ? 0 : isPinned(team, id) ? 1 : 2,
      wrote: seen.find(({ role }) => role === 'user')?.at ?? '',
    });
  }
  return rows
    .sort((a, b) => a.rank - b.rank || Number(a.wrote < b.wrote) - Number(a.wrote > b.wrote))
    .map(({ row }) => row);
}
