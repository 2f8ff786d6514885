import { type Draft, USER } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { MAX_CHAIN_TURNS, MAX_HOPS } from '../colleagues/chain.ts';
import { reportFailure } from '../colleagues/replies.ts';
import { conversationOf } from '../conversations/address.ts';
import { addToDialog, lastMessages, readBack } from '../conversations/dialog.ts';
import { isReport, originalOf, retryId } from '../conversations/ids.ts';
import { HUB, type Letter, newLetterId } from '../conversations/letter.ts';
import type { Message } from '../conversations/transcript.ts';
import { leaveNote } from '../inbox/leave-note.ts';
import { type Books, type Delivery, deliver, hashOfText } from './delivery.ts';
import { routeOf } from './routing.ts';
import type { Run, Runs } from './runs.ts';

/** No summary takes the place of so few messages. */
const STILL_SHOWN = 10;
const LOOKED_BACK = 100;
const BY_HUB = { author: { name: HUB } };
const again = (key: string) => `\`crewfold retry ${key}\` delivers it.`;

/** Puts a message in its transcript unanswered, with the reason. */
export function shelve(
  books: Books,
  delivery: Delivery,
  state: Run['state'],
  why: string,
  also?: (draft: Draft) => void,
) {
  const { letter, conversation } = delivery;
  return books.team.queue.change(BY_HUB, async (draft) => {
    const agent = letter.member ?? conversation.members[0];
    if ((await deliver(books, draft, delivery, { state, agent })) instanceof CrewfoldError) return;
    await addToDialog(books.team, draft, conversation.id, {
      role: 'note',
      text: `${why} ${again(letter.id)}`,
    });
    also?.(draft);
  });
}

/** Says in the dialog why a message stays in the outbox, once. */
export function noteWaiting({ team }: Books, { letter, conversation }: Delivery, why: string): Promise<void> {
  return team.queue.change(BY_HUB, async (draft) => {
    const text = `${why} Message ${letter.id} is kept, and is answered when that changes.`;
    if (conversation.isNew) return;
    const recent = await lastMessages(team, conversation.id, LOOKED_BACK);
    if (!recent.some((it) => it.text === text))
      await addToDialog(team, draft, conversation.id, { role: 'note', text });
  });
}

export function stopLoop(books: Books, delivery: Delivery, tellsUser: boolean): Promise<void> {
  const { letter, conversation } = delivery;
  const pair = `${letter.from} and ${letter.member ?? conversation.id}`;
  const why = `${pair} were stopped: without you, agents get ${MAX_HOPS} turns in a row and ${MAX_CHAIN_TURNS} in all. The last message was not answered.`;
  return shelve(books, delivery, 'stopped', why, (draft) => {
    const body = `${why} It is in the conversation ${conversation.id}, and ${again(letter.id)}\n`;
    if (tellsUser) leaveNote(draft, { kind: 'loop', title: `Stopped a loop between ${pair}` }, body);
  });
}

/** At a take-over: the old host may have answered what was waiting, so none of it runs by itself. */
export async function shelveMissed(books: Books): Promise<void> {
  for (const letter of books.team.views.collection('outbox').list()) {
    const route = routeOf(books.team, { ...letter, attachments: undefined });
    const why = 'This message was waiting when the host changed, and the old host may have answered it.';
    if (route.kind !== 'wait')
      await shelve(books, { letter, conversation: route.conversation }, 'missed', why);
  }
}

/** Notes the turns that a crash cut short, and tells the colleagues that wait for them. */
export function noteInterrupted({ team, runs }: Books, isRunning: (turn?: string) => boolean): Promise<void> {
  return team.queue.change(BY_HUB, async (draft) => {
    const noted = new Set<string | undefined>();
    for (const run of await runs.all(2)) {
      const { key, turn, agent = '', conversation = agent, state } = run;
      if (state !== 'claimed' || run.task || isRunning(turn)) continue;
      await runs.record(draft, { key, turn, agent, state: 'interrupted' });
      const text = `This turn was interrupted when the hub went down. \`crewfold retry ${turn}\` asks again.`;
      if (conversationOf(team, conversation) && !noted.has(turn))
        await addToDialog(team, draft, conversation, { role: 'note', turn, text });
      noted.add(turn);
      if (run.background || isReport(key)) {
        const title = `The turn of ${agent} for ${run.background ?? key} was interrupted`;
        const asked = (await lastMessages(team, conversation, LOOKED_BACK)).find(({ id }) => id === key);
        const body = asked ? `${text}\n\nIt was about this:\n\n${asked.text}` : text;
        leaveNote(
          draft,
          { kind: 'warning', title, source: run.background, conversation, outside: asked?.outside },
          body,
        );
      }
      reportFailure(draft, run, agent, 'The hub went down during its turn.');
    }
  });
}

/** Takes a message out of the outbox, and returns it. Its key is recorded, so no copy of it runs. */
export function withdraw({ team, runs }: Books, id: string): Promise<Letter> {
  return team.queue.change({ author: USER }, async (draft) => {
    const letter = team.views.collection('outbox').get(id);
    if (!letter) {
      const message = (await runs.find(id))
        ? `Message ${id} is no longer waiting. If its turn is running, \`crewfold stop\` ends it.`
        : `No message ${id} is waiting. See \`crewfold outbox\`.`;
      throw new CrewfoldError('not-found', 'no-message', message);
    }
    draft.remove(letter.path);
    await runs.record(draft, { key: id, state: 'withdrawn', hash: hashOfText(letter.text) });
    reportFailure(draft, letter, letter.to, 'The user withdrew it.');
    return letter;
  });
}

const UNFINISHED: readonly Run['state'][] = ['failed', 'interrupted', 'stopped', 'missed'];

/** `running` are the turns under way, if this device can know. Any other that was claimed has been interrupted. */
async function runsNow(runs: Runs, running: string[] | undefined): Promise<Run[]> {
  const isCutShort = ({ state, turn = '' }: Run) => state === 'claimed' && running?.includes(turn) === false;
  return (await runs.all())
    .filter(({ task }) => !task)
    .map((run) => (isCutShort(run) ? { ...run, state: 'interrupted' } : run));
}

/** A new message that asks for an unanswered one to be taken up. `ref` is its key or its turn. */
export async function retryOf({ team, runs }: Books, ref: string, running: string[]): Promise<Letter> {
  const run = (await runsNow(runs, running)).find(({ key, turn }) => ref === key || ref === turn);
  const { conversation: to, agent: member, replyTo, background, channel } = run ?? {};
  if (!run || !to || !UNFINISHED.includes(run.state)) {
    const message = run
      ? `${ref} is ${run.state}, so there is nothing to retry.`
      : `There is no message or turn ${ref}.`;
    throw new CrewfoldError(
      run ? 'conflict' : 'not-found',
      'no-retry',
      `${message} See \`crewfold unanswered\`.`,
    );
  }
  const seen: Message[] = [];
  await readBack(team, to, (message) => seen.push(message) > 0 && message.id !== originalOf(run.key));
  // What a member of a group was called on for is another's reply, which has no key.
  const asked =
    seen.findLast(({ id }) => id === originalOf(run.key)) ??
    (conversationOf(team, to)?.kind === 'group' && seen.find(({ role }) => role === 'agent'));
  if (!asked)
    throw new CrewfoldError(
      'not-found',
      'no-retry',
      `That message is no longer in the transcript of ${to}. Send it again.`,
    );
  const isNear = seen.length <= STILL_SHOWN;
  const which = isNear
    ? `that begins "${asked.text.slice(0, 200).toWellFormed()}"`
    : `below, from ${asked.agent ?? asked.role}`;
  const text = `The user asks for an answer to the message ${which}. Check what was already done, and do not do it twice.${isNear ? '' : `\n\n${asked.text}`}`;
  const id = run.key.length < 180 ? retryId(run.key) : newLetterId();
  return { id, from: HUB, to, member, replyTo, background, channel, outside: asked.outside, text };
}

/** A key that has been retried stands in the list no longer; its retry does, if that failed too. */
export async function unanswered({ runs }: Books, running?: string[]): Promise<Run[]> {
  const all = await runsNow(runs, running);
  const keys = new Set(all.map(({ key }) => key));
  return all.filter(({ key, state }) => UNFINISHED.includes(state) && !keys.has(retryId(key)));
}
