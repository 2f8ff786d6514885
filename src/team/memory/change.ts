import type { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { mergeText } from '../../engine/merge/merge.ts';
import type { Work } from '../bots/operation.ts';
import { patch } from '../bots/patch.ts';
import type { Team } from '../team.ts';
import type { Fact } from './fact.ts';
import type { Amendment } from './input.ts';
import { stopAsking, warnIfOutside } from './notices.ts';
import { cleanText, factAt, factIn, refuseSecrets, rewordFact } from './write.ts';
import { asOwnCommit, factToChange, originOf, type Writer, type Written } from './writer.ts';

/** What the writer was shown of the text. */
async function baseOf({ draft }: Work, { bases }: Writer, { path, text }: Fact): Promise<string> {
  return factIn(path, bases?.get(path, await draft.read(path))?.bytes)?.text ?? text;
}

const editedMeanwhile = ({ id }: Fact) =>
  new CrewfoldError(
    'conflict',
    'fact-edited',
    `${id} was edited meanwhile, and is left as it is. Recall it to see what it says now.`,
  );

/** Fields that are not given stay. `private: null` shares the fact, and `until: null` makes it true again. */
export function changeFact(
  team: Team,
  writer: Writer,
  {
    id,
    text,
    ...given
  }: Omit<z.output<typeof Amendment>, 'until'> & {
    private?: string | null | undefined;
    until?: string | null | undefined;
  },
): Promise<Written> {
  return asOwnCommit(team, writer, 'Change a fact', async (work) => {
    const before = await factToChange(work, writer.reader, id);
    const { path } = before;
    const base = await baseOf(work, writer, before);
    await refuseSecrets(given.title, given.about, given.tags);
    const fields = Object.entries(given).flatMap(([key, value]) =>
      value === undefined ? [] : [[key, value ?? undefined]],
    );
    await patch(work, path, Object.fromEntries(fields));
    if (given.until === null) await patch(work, path, { replacedBy: undefined });
    if (text !== undefined) {
      const merged = mergeText('fact.txt', base, before.text, cleanText(text));
      if (merged.overlaps.length > 0) throw editedMeanwhile(before);
      await rewordFact(work, before, merged.text);
    }
    const fact = (await factAt(work, path)) as Fact;
    const isChanged = JSON.stringify(fact) !== JSON.stringify(before);
    const isReworded = fact.text !== before.text;
    // An agent's rewording leaves a report a report. The user's own words are none.
    const outside = writer.outside || (writer.reader !== 'user' && before.outside) || undefined;
    if (isReworded || (isChanged && writer.outside))
      await patch(work, path, { ...originOf(writer), outside });
    if (isChanged) warnIfOutside(work, writer, fact.private === undefined ? before : fact, 'changed');
    if (fact.private !== undefined) stopAsking(work, before);
    return {
      action: 'changed',
      fact,
      isChanged,
      isAhead: base !== before.text,
      wasPrivate: before.private !== undefined,
    };
  });
}

/** Removes the file. Its versions stay in history. */
export function forgetFact(team: Team, writer: Writer, id: string): Promise<Written> {
  return asOwnCommit(team, writer, 'Forget a fact', async (work) => {
    const fact = await factToChange(work, writer.reader, id);
    if ((await baseOf(work, writer, fact)) !== fact.text) throw editedMeanwhile(fact);
    work.draft.remove(fact.path);
    stopAsking(work, fact);
    warnIfOutside(work, writer, fact, 'forgot');
    return { action: 'forgot', fact, isChanged: true };
  });
}
