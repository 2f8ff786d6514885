import type { Draft } from '../../engine/changes/change.ts';
import type { Team } from '../team.ts';
import type { Fact } from './fact.ts';

const UNSPACED = '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]';
const SPACE_IN_UNSPACED = new RegExp(` (?=${UNSPACED})|(?<=${UNSPACED}) `, 'gu');
/** Signs that carry meaning stay: those of `-5`, `1.5`, `50%`, `C#` and `C++`. */
const WORD = /(?:(?<![\p{L}\p{N}])-(?=\d)|(?<=\d)[.,:/](?=\d)|[\p{L}\p{M}\p{N}\p{S}#%])+/gu;

/** The same for texts that differ only in letter case, punctuation and spacing. */
export function wordingOf(text: string): string {
  const plain = text.normalize('NFKC').toLowerCase().replaceAll('ё', 'е').replace(/['’`]/g, '');
  return plain.match(WORD)?.join(' ').replace(SPACE_IN_UNSPACED, '') ?? plain.trim();
}

/** Paths by wording. A path stays when its file changes, so whoever asks must read the file. */
class Wordings {
  private readonly paths = new Map<string, string[]>();

  add({ text, path }: Pick<Fact, 'text' | 'path'>): void {
    const wording = wordingOf(text);
    const known = this.of(wording);
    if (!known.includes(path)) this.paths.set(wording, [...known, path]);
  }

  of(wording: string): string[] {
    return this.paths.get(wording) ?? [];
  }
}

const wordings = new WeakMap<Team['views'] | Draft, Wordings>();

function inFolder({ views }: Team): Wordings {
  const known = wordings.get(views);
  if (known) return known;
  const [made, facts] = [new Wordings(), views.collection('facts')];
  for (const fact of facts.list()) made.add(fact);
  facts.subscribe((events) => {
    for (const fact of events.flatMap(({ id }) => facts.get(id) ?? [])) made.add(fact);
  });
  wordings.set(views, made);
  return made;
}

export function noteWording(draft: Draft, fact: Pick<Fact, 'text' | 'path'>): void {
  const inDraft = wordings.get(draft) ?? new Wordings();
  wordings.set(draft, inDraft);
  inDraft.add(fact);
}

/** The files that have had this wording, in the folder or in the draft. */
export const pathsWorded = (team: Team, draft: Draft, wording: string): string[] => [
  ...inFolder(team).of(wording),
  ...(wordings.get(draft)?.of(wording) ?? []),
];
