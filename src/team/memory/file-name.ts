import type { Work } from '../bots/operation.ts';
import { shortId, slugOf } from '../names.ts';
import type { Fact } from './fact.ts';
import { groupFolder } from './groups.ts';
import { maySee, type Reader } from './privacy/reader.ts';

const NUMBERED = 9;
const OPAQUE = /\/private-[\da-f]{10}$/;

export const factPath = (id: string): string => `memory/${id}.md`;

type Named = Pick<Fact, 'text' | 'title' | 'private'> & { group?: string | undefined };

/** A free id. A private fact's says nothing of its text. */
export async function newId({ team, draft }: Work, fact: Named, reader?: Reader): Promise<string> {
  const [folder, facts] = [groupFolder(fact.group), team.views.collection('facts')];
  if (fact.private !== undefined) return `${folder}/private-${shortId()}`;
  const stem = `${folder}/${slugOf(fact.title ?? '') || slugOf(fact.text) || 'fact'}`;
  // Whether a name is free would let the reader test guesses at the names of what is hidden from it.
  const tells = (it: Fact) => !maySee(reader ?? 'user', it) && !OPAQUE.test(it.id);
  const mustHide = typeof reader === 'object' && facts.list({ where: tells, limit: 1 }).length > 0;
  for (let number = 1; ; number++) {
    const id =
      mustHide || number > NUMBERED ? `${stem}-${shortId(6)}` : number > 1 ? `${stem}-${number}` : stem;
    if (!facts.get(id) && !(await draft.read(factPath(id)))) return id;
  }
}
