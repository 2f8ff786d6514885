import { USER } from '../../engine/changes/change.ts';
import { CrewfoldError, messageOf } from '../../engine/errors.ts';
import { definitionOf } from '../agents/definitions.ts';
import { addressOf, conversationOf, startConversation } from '../conversations/address.ts';
import { type Letter, post } from '../conversations/letter.ts';
import type { Team } from '../team.ts';
import type { TurnResult, Watcher } from './audience.ts';
import { alreadyClaimed, type Books, type Delivery, spread, stillWaiting } from './delivery.ts';
import type { Dispatcher } from './dispatcher.ts';
import { copiesFor, routeOf } from './routing.ts';
import { checkNotPaused, type Stage } from './stage.ts';

/** Finds where a message goes, and refuses one that could not be answered there. */
export async function addressed(
  team: Team,
  letter: Letter,
  { fresh = false, isFresh = false } = {},
): Promise<Delivery> {
  if (!conversationOf(team, letter.to)) await definitionOf(team, letter.to);
  const conversation = addressOf(team, letter.to, fresh);
  const route = routeOf(team, letter, conversation);
  if (route.kind === 'wait') throw new CrewfoldError('not-found', 'no-file', route.why);
  if (route.kind === 'closed') throw new CrewfoldError('conflict', 'archived', route.why);
  return { letter: { ...letter, to: conversation.id }, conversation, isFresh };
}

/** Puts a message in the outbox, on any device. */
export function send({ team, runs }: Books, { letter, conversation, isFresh }: Delivery): Promise<void> {
  return team.queue.change({ author: USER }, async (draft) => {
    const earlier = isFresh ? undefined : await runs.find(letter.id);
    if (earlier) throw alreadyClaimed(earlier);
    if (team.views.collection('outbox').get(letter.id)) throw alreadyWaiting(letter.id);
    startConversation(draft, conversation);
    post(draft, letter);
  });
}

/** On the host: resolves with the answer. */
export async function say(
  stage: Stage,
  dispatcher: Dispatcher,
  delivery: Delivery,
  watcher: Watcher,
): Promise<TurnResult> {
  const { letter, conversation } = delivery;
  const { audience } = dispatcher;
  checkNotPaused(stage);
  if (audience.has(letter.id) || stage.team.views.collection('outbox').get(letter.id))
    throw alreadyWaiting(letter.id);
  const route = routeOf(stage.team, letter, conversation);
  if (route.kind === 'group') return sayToGroup(stage, dispatcher, delivery, watcher);

  watcher.signal.throwIfAborted();
  const answer = audience.wait(letter.id, watcher, () => stillWaiting(letter.id));
  if (route.kind === 'turn' && dispatcher.tryNow(delivery, route.agent)) return answer;
  watcher.emit({ type: 'waiting', id: letter.id });
  await send(stage, delivery).catch((error) => audience.answer(letter.id, Promise.reject(error)));
  return answer;
}

async function sayToGroup(
  stage: Stage,
  { audience }: Dispatcher,
  delivery: Delivery,
  watcher: Watcher,
): Promise<TurnResult> {
  const earlier = delivery.isFresh ? undefined : await stage.runs.find(delivery.letter.id);
  if (earlier) throw alreadyClaimed(earlier);
  const copies = copiesFor(stage.team, delivery.letter, delivery.conversation);
  const answers = copies.map(({ id }) => audience.wait(id, watcher, () => stillWaiting(id)));
  const warn = (message: string) => watcher.emit({ type: 'warning', message });
  await spread(stage, delivery, copies).then(
    (notes) => notes.forEach(warn),
    (error) => {
      for (const { id } of copies) audience.answer(id, Promise.reject(error));
    },
  );
  const outcomes = await Promise.allSettled(answers);
  const results = outcomes.flatMap((it, at) =>
    it.status === 'fulfilled' ? [{ ...it.value, by: copies[at]?.member }] : [],
  );
  const reply = results.map(({ by, reply }) => `${by}: ${reply}`).join('\n\n');
  const failures = outcomes.flatMap((it, at) =>
    it.status === 'rejected' ? `${copies[at]?.member}: ${messageOf(it.reason)}` : [],
  );
  const last = results.at(-1);
  if (failures.length > 0 || !last)
    throw new CrewfoldError('failed', 'turn-failed', failures.join('\n'), { reply });
  return { turn: last.turn, brain: last.brain, conversation: last.conversation, reply };
}

const alreadyWaiting = (id: string) =>
  new CrewfoldError('conflict', 'already-claimed', `Message ${id} has already been sent.`, { id });
