import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { contentOf } from '../../engine/files/content.ts';
import type { Operation } from '../bots/operation.ts';
import { inbox, type Note } from '../inbox/note.ts';
import { findNote } from '../inbox/note-file.ts';
import type { Team } from '../team.ts';

/** A note in which an agent asks for the user's yes. */
export type Card = Note;

export const CardState = z
  .enum(['open', 'answered', 'done', 'declined', 'refused', 'replaced'])
  .describe('`answered` waits for the host.');

export const stateOf = ({ outcome, answer }: Card): z.infer<typeof CardState> =>
  outcome ?? (answer === undefined ? 'open' : 'answered');

export const allCards = (team: Team): Card[] =>
  team.views.collection('inbox').list({ where: { kind: 'card' } });

export function findCard(team: Team, typed: string): Card {
  const id = inbox.idOf(findNote(team.queue, typed));
  const card = team.views.collection('inbox').get(id);
  if (card?.kind === 'card') return card;
  const cause = card ? 'is no card' : 'cannot be read; `crewfold check` says why';
  throw new CrewfoldError('not-found', 'no-card', `The note ${id} ${cause}.`);
}

/** Never all digits, which an editor's YAML tools would turn into a number. */
export const basisOf = (team: Team, operation: Operation, input: Record<string, unknown>): string =>
  `b${contentOf(JSON.stringify([operation.basis?.(team, input)])).hash.slice(0, 12)}`;
