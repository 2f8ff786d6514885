import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { definitionOf, findAgent } from '../agents/definitions.ts';
import { botIndex } from '../layout.ts';
import { type List, listsWith } from '../settings/lists.ts';
import { SETTINGS_PATH } from '../settings/settings.ts';
import type { Team } from '../team.ts';
import { EMPTY_INDEX } from './bot.ts';
import { Handle, handleFor, takenIds } from './handle.ts';
import { AgentId, type Clearance, defineOperation, type Work } from './operation.ts';
import { patch } from './patch.ts';
import { hasIndex, holdsSeat, mainBot, seatedBots, seatsOf, standingOf } from './roster.ts';

const conflict = (code: string, message: string) => new CrewfoldError('conflict', code, message);

export const relist = (work: Work, id: string, wanted: Partial<Record<List, boolean>>): Promise<void> =>
  patch(work, SETTINGS_PATH, listsWith(work.team, id, wanted));

export function requireSeat(team: Team): void {
  if (seatedBots(team).length < seatsOf(team)) return;
  const ways = `Unseat or archive a bot, or run \`crewfold set settings.json seats=${seatedBots(team).length + 1}\`.`;
  throw conflict('no-seat', `All ${seatsOf(team)} seats are taken. ${ways}`);
}

function requireAwake(team: Team, id: string): void {
  if (standingOf(team, id) === 'archived')
    throw conflict('archived', `${id} is archived. Bring it back with \`crewfold bot restore ${id}\`.`);
}

function requireBot(team: Team, id: string): void {
  requireAwake(team, id);
  if (standingOf(team, id) !== 'bot')
    throw conflict('no-bot', `${id} has no seat. Give it one with \`crewfold bot promote ${id}\`.`);
}

export const WithSuccessor = z.strictObject({
  id: AgentId,
  successor: AgentId.optional().describe('The bot that becomes the main one, if this one is.'),
});

/** The team always has a main bot, so that one leaves only once another has its place. */
export async function handOver(work: Work, id: string, successor: string | undefined): Promise<void> {
  const { team, draft } = work;
  if (mainBot(team) !== id) return;
  const next = successor && (await definitionOf(team, successor, draft)).id;
  if (!next || next === id) {
    const candidates = seatedBots(team).flatMap((bot) => (bot.id === id ? [] : bot.id));
    const way =
      candidates.length > 0
        ? `Name its successor, one of: ${candidates.join(', ')}.`
        : 'Add another bot first.';
    throw new CrewfoldError('conflict', 'needs-successor', `${id} is the main bot. ${way}`, { candidates });
  }
  requireBot(team, next);
  await patch(work, SETTINGS_PATH, { mainBot: next });
}

/** An operation on one agent that needs nothing but its id. */
function onAgent(
  verb: string,
  summary: string,
  title: (id: string) => string,
  apply: (work: Work, id: string) => Promise<void>,
  clearance: Clearance = 'main',
) {
  return defineOperation({
    name: `bots/${verb}`,
    summary,
    input: z.strictObject({ id: AgentId }),
    title: ({ id }) => title(id),
    clearance: () => clearance,
    async apply(work, input) {
      const { id } = await definitionOf(work.team, input.id, work.draft);
      await apply(work, id);
      return id;
    },
  });
}

export const promote = onAgent(
  'promote',
  'Give an agent a seat. One that had a seat before gets its notes and its dialog back.',
  (id) => `Give ${id} a seat`,
  async (work, id) => {
    const { team, draft } = work;
    requireAwake(team, id);
    if (standingOf(team, id) === 'bot') return;
    requireSeat(team);
    if (!hasIndex(team, id)) {
      const isChat = team.views.collection('conversations').get(id);
      const fault = isChat ? 'a conversation has it' : Handle.safeParse(id).error?.issues[0]?.message;
      const way = fault && `Rename its file first, such as to ${await handleFor(id, takenIds(team))}.md.`;
      if (fault) throw conflict('bad-handle', `"${id}" cannot be a bot's handle: ${fault}. ${way}`);
      if (!(await draft.read(botIndex(id)))) draft.write(botIndex(id), EMPTY_INDEX);
    }
    await relist(work, id, { unseated: false });
  },
);

export const unseat = onAgent(
  'unseat',
  "Free a bot's seat. It stays an agent, and its notes and its dialog are kept.",
  (id) => `Unseat ${id}`,
  async (work, id) => {
    if (mainBot(work.team) === id)
      throw conflict(
        'main-bot',
        `${id} is the main bot. Choose another first, with \`crewfold bot main <id>\`.`,
      );
    if (hasIndex(work.team, id)) await relist(work, id, { unseated: true, pinned: false });
  },
);

export const pin = onAgent(
  'pin',
  'List a bot right after the main one.',
  (id) => `Pin ${id}`,
  (work, id) => {
    requireBot(work.team, id);
    if (mainBot(work.team) === id)
      throw conflict('main-bot', `${id} is the main bot, and so is always first.`);
    return relist(work, id, { pinned: true });
  },
);

export const unpin = onAgent(
  'unpin',
  'List a bot among the others again.',
  (id) => `Unpin ${id}`,
  (work, id) => relist(work, id, { pinned: false }),
);

export const makeMain = onAgent(
  'main',
  'Make a bot the main one, which alone can create, change, archive and delete others.',
  (id) => `Make ${id} the main bot`,
  (work, id) => {
    requireBot(work.team, id);
    return patch(work, SETTINGS_PATH, { mainBot: id });
  },
  'card',
);

export const archive = defineOperation({
  name: 'bots/archive',
  summary:
    'Put an agent to sleep: its turns stop, it takes no messages, and its seat is free. Nothing is removed.',
  input: WithSuccessor,
  title: ({ id }) => `Archive ${id}`,
  clearance: (team, asker, { id }) => (findAgent(team, id)?.id === asker.id ? 'card' : 'main'),
  async apply(work, input) {
    const { id } = await definitionOf(work.team, input.id, work.draft);
    await handOver(work, id, input.successor);
    await relist(work, id, { archived: true });
    return id;
  },
});

export const restore = onAgent(
  'restore',
  'Bring an agent back from the archive, with all that it had.',
  (id) => `Restore ${id}`,
  (work, id) => {
    if (standingOf(work.team, id) === 'archived' && holdsSeat(work.team, id)) requireSeat(work.team);
    return relist(work, id, { archived: false });
  },
);
