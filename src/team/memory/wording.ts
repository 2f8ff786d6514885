import type { Draft } from '../../engine/changes/change.ts';
import type { Team } from '../team.ts';
import type { Fact } from './fact.ts';

const UNSPACED = '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]';
const SPACE_IN_UNSPACED = new RegExp(` (?=${UNSPACED})|(?<=${UNSPACED}) `, 'gu');
/** Signs that carry meaning stay: those of `-5`, `1.5`, `50%`, `C#` and `C++`. */
const WORD = /(?:(?<![\p{L}\p{N}])-(?=\d)|(?<=\d)[.,:/](?=\d)|[\p{L}\p{M}\p{N}\p{S}#%])+/gu;

const folded = (text: string) => text.normalize('NFKC').toLowerCase().replaceAll('ё', 'е');

/** The same for texts that differ only in letter case, punctuation and spacing. */
export function wordingOf(text: string): string {
  const plain = folded(text).replace(/['’`]/g, '');
  return plain.match(WORD)?.join(' ').replace(SPACE_IN_UNSPACED, '') ?? plain.trim();
}

const OPENING_LETTERS = 16;

/** The same for texts of one wording, and cheap however long they are. */
function openingOf(text: string): string {
  const lettersIn = (part: string) => folded(part).replace(/[^\p{L}\p{N}]+/gu, '');
  const first = lettersIn(text.slice(0, OPENING_LETTERS * 3));
  return (first.length > OPENING_LETTERS ? first : lettersIn(text)).slice(0, OPENING_LETTERS);
}

type Worded = Pick<Fact, 'text' | 'path'>;

/** Paths by wording. A path stays when its file changes, so whoever asks must read the file. */
class Wordings {
  private readonly paths = new Map<string, Set<string>>();
  /** By opening. A whole text is read only once a wording with its opening is asked for. */
  private readonly unread = new Map<string, Map<string, string>>();

  add({ text, path }: Worded): void {
    const opening = openingOf(text);
    this.unread.set(opening, (this.unread.get(opening) ?? new Map()).set(path, text));
  }

  of(wording: string): Iterable<string> {
    const opening = openingOf(wording);
    for (const [path, text] of this.unread.get(opening) ?? []) {
      const own = wordingOf(text);
      this.paths.set(own, (this.paths.get(own) ?? new Set<string>()).add(path));
    }
    this.unread.delete(opening);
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

export function noteWording(draft: Draft, fact: Worded): void {
  const inDraft = wordings.get(draft) ?? new Wordings();
  wordings.set(draft, inDraft);
  inDraft.add(fact);
}

/** The files that have had this wording, in the folder or in the draft. */
export const pathsWorded = (team: Team, draft: Draft, wording: string): string[] => [
  ...inFolder(team).of(wording),
  ...(wordings.get(draft)?.of(wording) ?? []),
];
