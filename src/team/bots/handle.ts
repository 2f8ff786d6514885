import { z } from 'zod';
import { NEVER_AGENTS } from '../agents/agent.ts';
import { allAgents } from '../agents/definitions.ts';
import type { Team } from '../team.ts';

const LONGEST = 24;
/** With the names that Windows keeps for devices, since a handle names a file and two folders. */
const RESERVED = new RegExp(
  `^(${NEVER_AGENTS.join('|')}|main|memory|ops|all|you|con|prn|aux|nul|com\\d|lpt\\d)$`,
);

export const Handle = z
  .string()
  .regex(
    /^[a-z][a-z\d-]{0,22}[a-z\d]$/,
    'use 2 to 24 small Latin letters, digits and hyphens, with a letter first and no hyphen last',
  )
  .refine((handle) => !RESERVED.test(handle), 'that word is reserved')
  .describe('Its id, which never changes: a short English word or two in small letters.');

/** The names of a folder's entries, in small letters. */
export const namesIn = (team: Team, folder: string): string[] =>
  team.queue.pathsWithin(folder).map((path) => (path.split('/')[1] ?? '').toLowerCase());

/** In small letters. A new agent under one of these would replace another, or inherit its notes or its dialog. */
export function takenIds(team: Team): Set<string> {
  return new Set([
    ...NEVER_AGENTS,
    ...allAgents(team).map(({ id }) => id.toLowerCase()),
    ...namesIn(team, 'agents').flatMap((name) => /^(.*)\.md$/.exec(name)?.[1] ?? []),
    ...namesIn(team, 'bots'),
    ...namesIn(team, 'conversations'),
  ]);
}

/** A free handle for a name in any script. */
export async function handleFor(name: string, taken: ReadonlySet<string>): Promise<string> {
  const small = name.normalize('NFKC').toLowerCase();
  const latin = /^[ -~]*$/.test(small) ? small : (await import('any-ascii')).default(small);
  // Chinese and Korean syllables come with a capital each.
  const words = latin.replace(/['`]/g, '').match(/[A-Z]?[a-z\d]+|[A-Z]/g) ?? [];
  const joined = words.join('-').toLowerCase();
  const stem = /^[a-z]./.test(joined) ? joined : `bot-${joined}`;
  for (let number = 1; ; number++) {
    const suffix = number > 1 ? `-${number}` : '';
    const room = LONGEST - suffix.length;
    const wholeWords = stem.length > room ? stem.slice(0, room + 1).replace(/(?<=.{8})-[^-]*$/, '') : stem;
    const handle = wholeWords.slice(0, room).replace(/-$/, '') + suffix;
    if (!taken.has(handle) && !RESERVED.test(handle)) return handle;
  }
}
