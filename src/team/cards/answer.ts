import { CrewfoldError } from '../../engine/errors.ts';
import { parsed } from '../../engine/input.ts';
import type { StateStore } from '../../engine/state/state-store.ts';
import { Looks } from '../agents/profile.ts';
import { goAhead } from '../background/propose.ts';
import { add } from '../bots/add.ts';
import { remove } from '../bots/delete.ts';
import { Handle } from '../bots/handle.ts';
import { asOneCommit, type Operation, requireTeam, type Work } from '../bots/operation.ts';
import { OPERATIONS } from '../bots/operations.ts';
import { patch, textToChange } from '../bots/patch.ts';
import { isSetUpChat } from '../bots/set-up-chat.ts';
import { conversationOf } from '../conversations/address.ts';
import { addToDialog } from '../conversations/dialog.ts';
import type { Team } from '../team.ts';
import type { Runs } from '../turns/runs.ts';
import { basisOf, type Card, findCard } from './card.ts';
import { Rehearsal } from './rehearsal.ts';
import { clearanceOf } from './request.ts';

/** What a yes can change on the way. */
export const Changes = Looks.extend({ handle: Handle.optional() });

export interface Answer {
  answer: boolean;
  changes?: Record<string, unknown> | undefined;
}

/** What the host knows of the cards that it has dealt with. */
export interface Books {
  readonly team: Team;
  readonly runs: Runs;
  /** It holds their keys too, since git can take a line out of `runs/`. */
  readonly state: StateStore;
}

function requestIn(card: Card, changes: Answer['changes']) {
  const known: Operation[] = [...OPERATIONS, goAhead];
  const operation = known.find(({ name }) => name === card.operation);
  if (!operation)
    throw new CrewfoldError('failed', 'broken-card', `There is no operation "${card.operation}".`);
  const asked = parsed(operation.input, card.input);
  const chosen = parsed(Changes, changes ?? {});
  // A face that the user chooses takes the place of the proposed one.
  const { emoji: _, image: __, ...faceless } = asked;
  const base = chosen.shape || chosen.emoji || chosen.image ? faceless : asked;
  return { operation, asked, input: parsed(operation.input, { ...base, ...chosen }) };
}

const closed = (card: Card, state: string) =>
  new CrewfoldError(
    'conflict',
    'card-closed',
    `The card ${card.id} is ${state} already.${card.why ? ` ${card.why}` : ''}`,
  );

/** Writes the answer into the card, for the host to find. */
export function leaveAnswer(team: Team, typed: string, { answer, changes }: Answer) {
  const { id, path } = findCard(team, typed);
  return asOneCommit(team, `Answer the card ${id}`, async (draft) => {
    await draft.read(path);
    const card = findCard(team, id);
    if (card.outcome) throw closed(card, card.outcome);
    if (answer) requestIn(card, changes ?? card.changes);
    await patch({ team, draft }, path, { answer, ...(changes && { changes }) });
    return { id };
  });
}

/**
 * On the host: acts on an answer, by default the one in the file. The change, the card's outcome and its key are
 * stored together, so it happens exactly once.
 */
export function settleCard({ team, runs, state }: Books, typed: string, given?: Answer) {
  const { id, path, title = id, ...seen } = findCard(team, typed);
  const answer = given?.answer ?? seen.answer;
  const key = `card:${id}`;
  return asOneCommit(team, answer ? title : `Decline: ${title}`, async (draft) => {
    const work = { team, draft };
    await requireTeam(work);
    const text = await textToChange(work, path);
    const card = findCard(team, id);
    if (card.outcome && given && !(card.answer === answer && card.outcome !== 'replaced'))
      throw closed(card, card.outcome);
    if (card.outcome || answer === undefined || (!given && card.answer !== answer)) return { id };
    const changes = given?.changes ?? card.changes;
    // A slip in a command leaves the card open.
    if (given?.changes && answer) requestIn(card, changes);

    const isSpent = (await runs.find(key)) ?? (await state.get(`cards/${id}`));
    const result = isSpent
      ? { outcome: 'refused', why: 'It had been dealt with before, and no card is carried out twice.' }
      : answer
        ? await carryOut(work, card, changes, given !== undefined)
        : { outcome: 'declined' };
    // Deleting an agent removes the cards about it, but this one is the record of that.
    draft.write(path, text);
    await patch(work, path, { ...(given && { answer, changes }), outcome: result.outcome, why: result.why });
    if (isSpent) return { id };
    await runs.record(draft, {
      key,
      state: result.outcome === 'done' ? 'done' : 'withdrawn',
      agent: card.author,
    });
    draft.batch.put(`cards/${id}`, true);
    await tell(work, { ...card, changes }, result);
    return { id, subject: result.subject };
  });
}

interface Result {
  outcome: string;
  why?: string;
  /** The id of what was made or changed. */
  subject?: string;
}

/** What the user can put right and try again. The card then stays open, if there is somebody to tell. */
const MENDABLE = ['no-seat', 'handle-taken', 'unreadable-file', 'bad-picture'];

async function carryOut(
  { team, draft }: Work,
  card: Card,
  changes: Answer['changes'],
  isAttended: boolean,
): Promise<Result> {
  try {
    const { operation, asked, input } = requestIn(card, changes);
    const rehearsal = new Rehearsal(draft);
    await clearanceOf({ team, draft }, card.author ?? '', operation, asked);
    const subject = await operation.apply({ team, draft: rehearsal, conversation: card.conversation }, input);
    if (card.basis !== basisOf(team, operation, asked))
      return { outcome: 'refused', why: 'What it would change has changed since the card was made.' };
    const why = rehearsal.written.map((path) => team.queue.refusal(path)).find(Boolean);
    if (why) return { outcome: 'refused', why };
    rehearsal.keep();
    return { outcome: 'done', subject };
  } catch (error) {
    if (!(error instanceof CrewfoldError) || (isAttended && MENDABLE.includes(error.code))) throw error;
    return { outcome: 'refused', why: error.message };
  }
}

/** A note in the dialog, which the bot reads in its next turn. */
async function tell({ team, draft }: Work, card: Card, { outcome, why, subject }: Result): Promise<void> {
  const { author = '', conversation = author, operation, title, changes } = card;
  if (operation === remove.name && subject === author) return;
  // Its yes is a message.
  if (operation === goAhead.name && outcome === 'done') return;
  const changed = changes && outcome === 'done' ? `, with these changes: ${JSON.stringify(changes)}` : '';
  const said = `The user said ${outcome === 'declined' ? 'no' : 'yes'} to the card "${title}"${changed}.`;
  const isNew = operation === add.name && subject !== undefined;
  const result = why
    ? ` It was not done. ${why}`
    : isNew
      ? ` ${subject} is on the team.`
      : subject
        ? ' It is done.'
        : '';
  const hasMoved = isNew && isSetUpChat(team, conversation);
  const place = [...(hasMoved ? [] : [conversation]), author].find((id) => conversationOf(team, id));
  if (place) await addToDialog(team, draft, place, { role: 'note', text: said + result });
  if (hasMoved)
    await addToDialog(team, draft, subject, {
      role: 'note',
      text: `${said} From here on this is the dialog of ${subject}.`,
    });
}
