import type { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Work } from '../bots/operation.ts';
import { patch } from '../bots/patch.ts';
import { isSameName } from '../settings/lists.ts';
import { momentOf, type Team } from '../team.ts';
import type { Fact } from './fact.ts';
import type { Saying } from './input.ts';
import { askForYes, stopAsking, warnIfOutside } from './notices.ts';
import { maySee } from './privacy/reader.ts';
import { standingOf } from './standing.ts';
import { addFact, factAt, retireFact } from './write.ts';
import { asOwnCommit, factToChange, originOf, THE_USER, type Writer, type Written } from './writer.ts';

/** Retires `old` in favour of `fact`, unless it has ended already. */
async function replace(work: Work, writer: Writer, old: Fact | undefined, fact: Fact, until?: string) {
  if (!old || old.id === fact.id || standingOf(old) === 'past') return undefined;
  // Those who see the old fact must not learn of one that they may not see.
  const mayName = fact.private === undefined || isSameName(fact.private, old.private);
  await retireFact(work, old, { replacedBy: mayName ? fact.id : undefined, until });
  stopAsking(work, old);
  warnIfOutside(work, writer, old, 'replaced');
  return { replaced: old.id, alsoPath: old.path, wasPrivate: old.private !== undefined };
}

async function confirm(work: Work, writer: Writer, fact: Fact) {
  await patch(work, fact.path, { confirmed: undefined, replaces: undefined });
  stopAsking(work, fact);
  const known = work.team.views.collection('facts').get(fact.replaces ?? '');
  const old = known && (await factAt(work, known.path));
  return replace(work, writer, old && maySee(writer.reader, old) ? old : undefined, fact, fact.since);
}

/** Said again with no outside content in sight, a guess or a report becomes a fact like any other. */
function vouches({ reader, message, outside }: Writer, fact: Fact): boolean {
  if (outside) return false;
  // Only in a turn does the hub know what a model has read.
  return fact.outside ? reader === 'user' || message !== undefined : fact.confirmed === false;
}

/** `private` names the one agent that may see it, though it was shared before. By default, as for the fact that it replaces. */
export function rememberFact(
  team: Team,
  writer: Writer,
  { replaces, unconfirmed, ...given }: z.output<typeof Saying> & { private?: string | undefined },
): Promise<Written> {
  return asOwnCommit(team, writer, 'Remember a fact', async (work) => {
    const old = replaces === undefined ? undefined : await factToChange(work, writer.reader, replaces);
    const { path, isNew } = await addFact(
      work,
      {
        ...given,
        group: given.group ?? old?.group,
        private: given.private ?? old?.private,
        ...(unconfirmed && { confirmed: false, replaces: old?.id }),
        created: momentOf(team, new Date()).date,
        ...originOf(writer),
      },
      writer.reader,
    );
    const said = (await factAt(work, path)) as Fact;
    if (old?.replacedBy && old.replacedBy !== said.id) {
      const message = `${old.id} has been replaced already, by ${old.replacedBy}. Replace that one.`;
      throw new CrewfoldError('conflict', 'already-replaced', message);
    }
    if (isNew && unconfirmed) askForYes(work, writer, said);
    const isVouched = !unconfirmed && vouches(writer, said);
    if (isVouched) await patch(work, path, originOf(writer));
    const confirmed = isVouched ? await confirm(work, writer, said) : undefined;
    const isHidden = given.private !== undefined && said.private === undefined;
    if (isHidden) await patch(work, path, { private: given.private });
    const fact = (await factAt(work, path)) as Fact;
    if (isHidden) stopAsking(work, said);
    if (isHidden) warnIfOutside(work, writer, fact, 'hid');
    const current = old && (await factAt(work, old.path));
    const mayReplace = !unconfirmed && fact.confirmed !== false;
    const replaced = mayReplace ? await replace(work, writer, current, fact, given.since) : undefined;
    const isChanged = isNew || isVouched || isHidden || replaced !== undefined;
    return { action: 'remembered', fact, isChanged, ...confirmed, ...replaced };
  });
}

/** The user's yes or no to a fact that waits. A no forgets it. */
export function answerFact(team: Team, id: string, isYes: boolean): Promise<Written> {
  return asOwnCommit(team, THE_USER, isYes ? 'Confirm a fact' : 'Decline a fact', async (work) => {
    const fact = await factToChange(work, 'user', id);
    if (fact.confirmed !== false) {
      const message = `${fact.id} does not wait for a yes. See \`crewfold memory list --waiting\`.`;
      throw new CrewfoldError('conflict', 'not-waiting', message);
    }
    if (isYes) {
      const replaced = await confirm(work, THE_USER, fact);
      return { action: 'remembered', fact: { ...fact, confirmed: true }, isChanged: true, ...replaced };
    }
    stopAsking(work, fact);
    work.draft.remove(fact.path);
    return { action: 'forgot', fact, isChanged: true };
  });
}
