import { contentOf, textOf } from '../../engine/files/content.ts';
import { isWithin } from '../../engine/files/paths.ts';
import { facts } from '../memory/fact.ts';
import { Screen } from '../memory/privacy/screen.ts';
import type { Team } from '../team.ts';
import { isOutside } from '../turns/excerpts.ts';
import type { Burst, ChangedFiles } from './changed-files.ts';
import type { Trail } from './trail.ts';
import type { Watch } from './watch.ts';
import { wokenBy } from './woken.ts';

/** What a watch has to tell its agent. */
export interface News {
  /** In the hub's words, as in "the page changed". */
  what: string;
  /** What was seen. It is material for the agent, and never part of the prompt. */
  material: string;
  trail: Trail;
}

type Conceal = (text: string) => Promise<string>;

const MOST_CHARACTERS = 12_000;
const FILE_CHARACTERS = 3000;
/** No secret is longer, so one that the cut would split is still seen whole. */
const MARGIN = 70_000;

/** Concealed first, since a part of a secret would no longer be recognised. */
export async function bounded(text: string, conceal: Conceal, most = MOST_CHARACTERS): Promise<string> {
  const safe = await conceal(text.slice(0, most + MARGIN).toWellFormed());
  return safe.length <= most && text.length <= most + MARGIN
    ? safe
    : `${safe.slice(0, most).toWellFormed()}\n[The rest is left out.]`;
}

/** The lines that differ, with some around them. */
export async function difference(before: string, after: string): Promise<string> {
  const { patchesOf } = await import('../../engine/history/patches.ts');
  const side = (text: string) => contentOf(text === '' ? '' : `${text.replaceAll('\0', '').trimEnd()}\n`);
  const [diff] = await patchesOf([{ path: 'text', before: side(before), after: side(after) }]);
  return diff?.patch.split('\n').slice(2).join('\n').trimEnd() ?? '';
}

export const verbFor = (was: unknown, now: unknown): string => (!was ? 'added' : now ? 'changed' : 'removed');

/** Nothing, if the files are again as they were, or are not for its agent to see. */
export async function newsOfFiles(
  { team, changed, conceal }: { team: Team; changed: ChangedFiles; conceal: Conceal },
  watch: Watch,
  burst: Burst,
): Promise<News | undefined> {
  const befores = await changed.befores(watch.id);
  const afters = await team.shared.contents(burst.files.slice(0, befores.length).map(({ path }) => path));
  const [names, diffs]: [string[], string[]] = [[], []];
  let { outside } = burst.trail;
  const screen = new Screen(team, { agent: wokenBy(team, watch) });
  for (const [at, { path, was, by }] of burst.files.entries()) {
    const now = team.shared.files.get(path)?.hash;
    if (now === was) continue;
    const [before, after] = [was && befores[at]?.hash === was ? befores[at] : undefined, afters[at]];
    const wasPrivate = facts.matches(path) && was && /priv/i.test((before && textOf(before.bytes)) ?? 'priv');
    if (now || !facts.matches(path) ? screen.hides(path) : wasPrivate) continue;
    names.push(`${path}: ${verbFor(was, now)} by ${by.join(' and ')}`);
    if (!after || after.large || before?.large || (was && !before) || wasPrivate) continue;
    const [old, text] = [before ? textOf(before.bytes) : '', textOf(after.bytes)];
    if (old === undefined || text === undefined) continue;
    outside ||= isOutside(path, text) || isWithin('channels', path) || undefined;
    diffs.push(`${path}\n${await bounded(await difference(old, text), conceal, FILE_CHARACTERS)}`);
  }
  if (names.length === 0) return undefined;
  const list = [...names, ...(burst.isCut ? ['and more files'] : [])].join('\n');
  return {
    what: 'files changed',
    material: [list, ...diffs].join('\n\n'),
    trail: { ...burst.trail, outside },
  };
}
