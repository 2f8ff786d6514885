import { type Draft, USER } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { contentOf } from '../../engine/files/content.ts';
import { forwardMentions } from '../colleagues/replies.ts';
import { type Conversation, startConversation } from '../conversations/address.ts';
import { addToDialog } from '../conversations/dialog.ts';
import { isFiring } from '../conversations/ids.ts';
import { HUB, type Letter, post } from '../conversations/letter.ts';
import type { Message } from '../conversations/transcript.ts';
import type { Team } from '../team.ts';
import type { Run, Runs } from './runs.ts';

export interface Books {
  team: Team;
  runs: Runs;
}

export interface Delivery {
  letter: Letter;
  conversation: Conversation;
  /** Its id was made for it just now, so nothing can have claimed it. */
  isFresh?: boolean;
}

export const hashOfText = (text: string): string => contentOf(text.trim()).hash.slice(0, 10);

export function messageFrom(letter: Letter): Omit<Message, 'at'> {
  const { id, from, attachments, receipt, via, outside, background, late, task } = letter;
  const role = from === 'user' ? 'user' : from === HUB ? 'note' : 'colleague';
  const fired = role === 'note' && isFiring(id) ? background : undefined;
  return {
    ...{ role, id, agent: role === 'colleague' ? from : undefined, attachments, receipt, via },
    ...{ source: task ? `tasks/${task}` : fired, late },
    outside: outside || attachments?.length ? true : undefined,
    text: fired
      ? `From ${fired}${late ? `, late: ${late.replace(/\.$/, '')}` : ''}.\n\n${letter.text}`
      : letter.text,
  };
}

export const withdrawn = (id: string): CrewfoldError =>
  new CrewfoldError('conflict', 'withdrawn', `Message ${id} was withdrawn.`);

export const stillWaiting = (id: string, why = 'It is undelivered.'): CrewfoldError =>
  new CrewfoldError(
    'failed',
    'undelivered',
    `${why} Message ${id} still waits; \`crewfold withdraw ${id}\` takes it back.`,
    { id },
  );

export const alreadyClaimed = ({ key, turn, state }: Run): CrewfoldError =>
  new CrewfoldError(
    'conflict',
    'already-claimed',
    turn
      ? `Message ${key} was already taken up, in turn ${turn}.`
      : `Message ${key} is on record as ${state}.`,
    { turn },
  );

/**
 * Moves a message from the outbox to its transcript, and records its key. Returns what the user should hear of
 * its mentions, or else why it is not to be answered.
 */
export async function deliver(
  { team, runs }: Books,
  draft: Draft,
  { letter, conversation, isFresh }: Delivery,
  run: Pick<Run, 'state' | 'turn' | 'agent'>,
): Promise<string[] | CrewfoldError> {
  const isThere = letter.path === undefined || (await draft.read(letter.path)) !== undefined;
  // Reading takes in a save, so this is the text as it is on disk.
  const current =
    letter.path === undefined ? letter : isThere && team.views.collection('outbox').get(letter.id);
  if (!current) return withdrawn(letter.id);
  if (letter.path) draft.remove(letter.path);
  const hash = hashOfText(current.text);
  const earlier = isFresh ? undefined : await runs.find(letter.id);
  const note = (text: string) =>
    addToDialog(team, draft, conversation.id, { role: 'note', turn: run.turn, text });
  if (earlier) {
    if (letter.path && earlier.hash !== hash) {
      startConversation(draft, conversation);
      await note(
        `Message ${letter.id} had been dealt with when this other text came for it, so it was not run:\n\n${current.text}`,
      );
    }
    return alreadyClaimed(earlier);
  }
  startConversation(draft, conversation);
  await runs.record(draft, {
    key: letter.id,
    ...run,
    conversation: conversation.id,
    hash,
    replyTo: letter.replyTo,
    background: letter.background,
    channel: letter.channel,
  });
  if (letter.shown) return [];
  await addToDialog(team, draft, conversation.id, {
    ...messageFrom({ ...current, late: letter.late }),
    turn: run.turn,
  });
  return run.state === 'claimed' || run.state === 'done'
    ? forwardMentions(team, draft, current, conversation)
    : [];
}

/** Delivers a message to a group, and posts its members' copies. Returns what `deliver` does, or rejects. */
export async function spread(books: Books, delivery: Delivery, copies: Letter[]): Promise<string[]> {
  const notes = await books.team.queue.change({ author: USER }, async (draft) => {
    const notes = await deliver(books, draft, delivery, { state: 'done' });
    if (!(notes instanceof CrewfoldError)) for (const copy of copies) post(draft, copy);
    return notes;
  });
  if (notes instanceof CrewfoldError) throw notes;
  return notes;
}
