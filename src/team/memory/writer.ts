import { type Author, USER } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Work } from '../bots/operation.ts';
import { textToChange } from '../bots/patch.ts';
import { tryToCommit } from '../inbox/note-file.ts';
import type { Team } from '../team.ts';
import type { TurnBases } from '../turns/turn-bases.ts';
import type { Fact } from './fact.ts';
import { factPath } from './file-name.ts';
import { maySee, type Reader } from './privacy/reader.ts';
import type { Remembered } from './remembered.ts';
import { factAt } from './write.ts';

const LOOKED_BACK = 50;

/** Who changes the memory. The hub fills it in, never a model. */
export interface Writer {
  author: Author;
  reader: Reader;
  /** The id of the message that started the turn. */
  message?: string | undefined;
  outside?: boolean | undefined;
  /** What it was shown. A new text is merged from there. */
  bases?: Pick<TurnBases, 'get' | 'set'> | undefined;
}

export const THE_USER: Writer = { author: USER, reader: 'user' };

export const originOf = ({ author, reader, message, outside }: Writer) => ({
  agent: reader === 'user' ? undefined : author.name,
  turn: author.turn,
  message,
  outside: outside || undefined,
});

export const idOf = (name: string): string => name.trim().replace(/^memory\/(.*)\.md$/is, '$1');

export const noFact = (id: string) =>
  new CrewfoldError('not-found', 'no-fact', `There is no fact ${id.slice(0, 200)}.`);

/** By its id or its path, as it is on disk now. A fact that is hidden and one that is missing get one answer. */
export async function factToChange(work: Work, reader: Reader, name: string): Promise<Fact> {
  const facts = work.team.views.collection('facts');
  const known = facts.get(name) ?? facts.get(idOf(name));
  const path = known?.path ?? factPath(idOf(name));
  const fact = known && (await factAt(work, path));
  if (fact && maySee(reader, fact)) return fact;
  // Only the user hears why a file cannot be read: its unreadable part may make it private.
  if (reader === 'user' && work.team.queue.files.has(path)) await textToChange(work, path);
  throw noFact(name);
}

export interface Done extends Pick<Remembered, 'action' | 'replaced'> {
  fact: Fact;
  /** It was hidden from some before, whatever it is now. */
  wasPrivate?: boolean;
  /** It holds a hand edit that the writer has not seen, so the writer's base stays. */
  isAhead?: boolean;
  /** The file of the fact that it retired, which may be all that changed. */
  alsoPath?: string | undefined;
}

/** With `isChanged` false, nothing was written. */
export type Written = Remembered & { id: string; text: string; path: string; isChanged: boolean };

/** A commit of its own, so that undoing it leaves the rest of the turn. `summary` must not quote the fact. */
export async function asOwnCommit(
  team: Team,
  { author, outside, bases }: Writer,
  summary: string,
  change: (work: Work) => Promise<Done & { isChanged: boolean }>,
): Promise<Written> {
  const { history } = team;
  const tip = history?.head().tip;
  const { fact, wasPrivate, alsoPath, isAhead, ...done } = await team.queue.change(
    { author, summary },
    async (draft) => {
      const result = await change({ team, draft });
      const content = await draft.read(result.fact.path);
      if (!result.isAhead) draft.batch.onStored(() => bases?.set(result.fact.path, content));
      return result;
    },
  );
  const { id, path } = fact;
  await tryToCommit(team);
  const log = done.isChanged && history?.head().tip !== tip ? await history?.log({ limit: LOOKED_BACK }) : [];
  const since = log?.findIndex(({ commit }) => commit === tip) ?? -1;
  const own = (since < 0 ? log : log?.slice(0, since))?.find(
    (it) =>
      it.summary === summary &&
      it.author === author.name &&
      it.paths.some((one) => one === path || one === alsoPath),
  );
  return {
    ...{ ...done, id, path, text: fact.text || (fact.title ?? '') },
    private: fact.private !== undefined || wasPrivate || undefined,
    waiting: (fact.confirmed === false && done.action !== 'forgot') || undefined,
    outside: outside || undefined,
    commit: own?.commit ?? null,
  };
}
