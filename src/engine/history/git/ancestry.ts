import { pacer } from '../pacing.ts';
import type { ObjectId } from './object.ts';
import type { Repository } from './repository.ts';

function parentsIn({ objects, refs }: Repository): (id: ObjectId) => readonly ObjectId[] {
  const cut = refs.shallow();
  return (id) => (cut.has(id) ? [] : objects.commit(id).parents);
}

/** The tips and all that came before them, nearest first. */
export async function* ancestors(
  repository: Repository,
  tips: readonly ObjectId[],
): AsyncGenerator<ObjectId> {
  const parentsOf = parentsIn(repository);
  const pause = pacer();
  const found = new Set(tips);
  for (const id of found) {
    yield id;
    for (const parent of parentsOf(id)) found.add(parent);
    await pause();
  }
}

export async function leadsTo(repository: Repository, earlier: ObjectId, tip: ObjectId): Promise<boolean> {
  for await (const id of ancestors(repository, [tip])) if (id === earlier) return true;
  return false;
}

export interface Step {
  readonly commit: ObjectId;
  /** The first one. */
  readonly parent: ObjectId | undefined;
}

/** The commits up to `tip` that someone who has `known` lacks, parents first. */
export async function commitsSince(
  repository: Repository,
  known: readonly ObjectId[],
  tip: ObjectId,
): Promise<Step[]> {
  const parentsOf = parentsIn(repository);
  const pause = pacer();
  const seen = new Set(known);
  // A straight line back to a known commit is the usual case, and needs no walk through the whole past.
  let reached: ObjectId | undefined = tip;
  while (reached && !seen.has(reached)) {
    const parents = parentsOf(reached);
    reached = parents.length === 1 ? parents[0] : undefined;
    await pause();
  }
  if (!reached) for await (const id of ancestors(repository, known)) seen.add(id);

  const steps: Step[] = [];
  const stack = seen.has(tip) ? [] : [{ commit: tip, parents: parentsOf(tip) }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const next = top.parents.find((id) => !seen.has(id));
    if (next) stack.push({ commit: next, parents: parentsOf(next) });
    else {
      seen.add(top.commit);
      steps.push({ commit: top.commit, parent: top.parents[0] });
      stack.pop();
    }
    await pause();
  }
  return steps;
}
