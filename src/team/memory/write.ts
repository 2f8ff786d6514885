import type { z } from 'zod';
import { composeMarkdown } from '../../engine/documents/patch.ts';
import type { ItemOf } from '../../engine/views/collection.ts';
import type { Work } from '../bots/operation.ts';
import { patch } from '../bots/patch.ts';
import { slugOf } from '../names.ts';
import { momentOf } from '../team.ts';
import { DEFAULT_GROUP, type Fact, type facts } from './fact.ts';

export type NewFact = z.input<typeof Fact> & { text: string; group?: string | undefined };

/** Saying the same thing twice makes one fact, in one draft too. The text must have been concealed. */
export async function addFact({ team, draft }: Work, { text, group = '', ...given }: NewFact) {
  const [same] = team.views.collection('facts').list({ where: (fact) => fact.text === text, limit: 1 });
  if (same) return { id: same.id, path: same.path, isNew: false };
  const stem = `${slugOf(group) || DEFAULT_GROUP}/${slugOf(given.title ?? text) || 'fact'}`;
  let id = stem;
  for (let number = 2; await draft.read(`memory/${id}.md`); number++) id = `${stem}-${number}`;
  const fields = { ...given, created: given.created ?? momentOf(team, new Date()).date };
  draft.write(`memory/${id}.md`, composeMarkdown(fields, `${text.replaceAll('\0', '')}\n`));
  return { id, path: `memory/${id}.md`, isNew: true };
}

/** Moves a fact to "no longer true". Its file stays where it is. */
export function retireFact(
  work: Work,
  fact: ItemOf<typeof facts>,
  how: { replacedBy?: string; until?: string },
) {
  const { until = momentOf(work.team, new Date()).date, replacedBy } = how;
  return patch(work, fact.path, { until, replacedBy });
}
