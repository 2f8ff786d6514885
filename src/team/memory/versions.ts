import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Team } from '../team.ts';
import { factPath } from './file-name.ts';
import { standingOf } from './standing.ts';
import { factIn } from './write.ts';
import { asOwnCommit, idOf, noFact, THE_USER, type Written } from './writer.ts';

export const Version = z.object({
  version: z.number().describe('Counted from 1, the oldest.'),
  commit: z.string(),
  date: z.string(),
  author: z.string(),
  turn: z.string().nullable(),
  state: z.enum(['true', 'past', 'waiting', 'forgotten', 'unreadable']),
  text: z.string().optional(),
});

/** Of a fact that is forgotten or unreadable too. */
export function pathOf({ views }: Team, name: string): string {
  const facts = views.collection('facts');
  return (facts.get(name) ?? facts.get(idOf(name)))?.path ?? factPath(idOf(name));
}

/** Newest first, back through renames. For the user alone. */
export async function versionsOf({ history }: Team, path: string): Promise<z.infer<typeof Version>[]> {
  const commits = (await history?.log({ path })) ?? [];
  const versions: z.infer<typeof Version>[] = [];
  for (const [at, { commit, date, author, turn }] of commits.entries()) {
    const content = await history?.fileAt(path, commit);
    const fact = factIn(path, content?.bytes);
    const state = fact ? standingOf(fact) : content ? 'unreadable' : 'forgotten';
    versions.push({ version: commits.length - at, commit, date, author, turn, state, text: fact?.text });
  }
  return versions;
}

/** By its number or its commit; by default the last one that can be read. It is a plain edit, so a replica can make it. */
export async function restoreFact(team: Team, id: string, wanted?: string): Promise<Written> {
  const path = pathOf(team, id);
  const versions = await versionsOf(team, path);
  if (versions.length === 0 && !team.queue.files.has(path)) throw noFact(id);
  const found = versions.find(
    ({ version, commit, text }) =>
      text !== undefined &&
      (wanted === undefined ||
        wanted === String(version) ||
        (wanted.length >= 6 && commit.startsWith(wanted))),
  );
  const content = found && (await team.history?.fileAt(path, found.commit));
  const fact = factIn(path, content?.bytes);
  if (!content || !fact) {
    const message = `${idOf(id)} has no such version to restore. \`crewfold memory show\` lists its versions.`;
    throw new CrewfoldError('not-found', 'no-version', message);
  }
  return asOwnCommit(team, THE_USER, 'Restore a fact', async ({ draft }) => {
    const before = await draft.read(path);
    draft.write(path, content.bytes);
    return { action: before ? 'changed' : 'remembered', fact, isChanged: before?.hash !== content.hash };
  });
}
