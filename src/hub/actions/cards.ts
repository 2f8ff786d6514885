import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { goAhead } from '../../team/background/propose.ts';
import { Changes, leaveAnswer, settleCard } from '../../team/cards/answer.ts';
import { allCards, type Card, CardState, findCard, stateOf } from '../../team/cards/card.ts';
import { Note } from '../../team/inbox/note.ts';
import type { Hub } from '../hub.ts';
import { defineAction } from './action.ts';
import { NoteId } from './inbox.ts';

const Shown = Note.extend({ id: z.string(), path: z.string(), state: CardState, body: z.string() });

const shown = (card: Card) => ({ ...card, state: stateOf(card) });

const listCards = defineAction({
  method: 'GET',
  route: 'cards',
  summary: 'List the cards that wait for your answer, or for the host.',
  input: z.object({
    all: z.stringbool().or(z.boolean()).optional().describe('Those that have an outcome too.'),
  }),
  output: z.array(Shown),
  run: ({ team }, { all }) => allCards(team).flatMap((card) => (all || !card.outcome ? shown(card) : [])),
});

const showCard = defineAction({
  method: 'GET',
  route: 'cards/show',
  summary: 'Get one card by a part of its id. Its body shows what would change.',
  input: z.object({ id: NoteId }),
  output: Shown,
  run: ({ team }, { id }) => shown(findCard(team, id)),
});

const Answer = z.strictObject({
  id: NoteId,
  answer: z.boolean().or(z.stringbool()).describe('Yes or no.'),
  changes: Changes.optional().describe('With a yes to a new or changed agent.'),
});

async function leave({ team }: Hub, { id, ...answer }: z.output<typeof Answer>) {
  const left = await leaveAnswer(team, id, answer);
  return { ...shown(findCard(team, left.id)), commit: null };
}

const answerCard = defineAction({
  method: 'POST',
  route: 'cards/answer',
  summary: 'Answer a card. While the host is away, the answer waits in the file.',
  onHost: true,
  input: Answer,
  conceals: ['changes'],
  output: Shown.extend({
    subject: z.string().optional().describe('The id of the agent or the skill that was made or changed.'),
    commit: z.string().nullable(),
  }),
  whileAway: leave,
  async run(hub, input) {
    if (hub.role !== 'host' || hub.history.pauseReason()) return leave(hub, input);
    const result = await settleCard(hub, input.id, input);
    const card = shown(findCard(hub.team, result.id));
    if (card.state === 'refused')
      throw new CrewfoldError('conflict', 'card-refused', `Nothing was changed. ${card.why}`, card);
    if (card.operation === goAhead.name && hub.options.mode === 'write') await hub.finishWork();
    return { ...card, ...result };
  },
});

export const cardActions = { listCards, showCard, answerCard };
