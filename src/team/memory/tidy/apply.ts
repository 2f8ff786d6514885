import { CrewfoldError } from '../../../engine/errors.ts';
import type { Work } from '../../bots/operation.ts';
import { Rehearsal } from '../../cards/rehearsal.ts';
import { momentOf } from '../../team.ts';
import type { Fact } from '../fact.ts';
import { startOf } from '../standing.ts';
import { addFact, retireFact } from '../write.ts';
import { absorb } from './absorb.ts';
import { markOf } from './ledger.ts';
import type { Move, Pick, Plan, Step } from './plan.ts';
import type { Change } from './report.ts';

export interface Applied {
  changes: (Change & { isPrivate: boolean })[];
  /** For the ledger. */
  seen: string[];
  ties: string[][];
  /** The facts of the steps that were left out. */
  postponed: Fact[];
}

const factsIn = (step: Step): Fact[] =>
  step.kind === 'pick' ? [step.replaces ?? []].flat() : [step.old, step.by];

/** Leaves out each step with a file that no longer has its hash in `shown`, or that cannot be patched. */
export async function apply(work: Work, plan: Plan, steps: Step[], shown: Map<string, string | undefined>) {
  const { team, draft } = work;
  const applied: Applied = { changes: [], seen: [], ties: [], postponed: [] };
  const edited = new Set<string>();
  for (const { path } of steps.flatMap(factsIn))
    if ((await draft.read(path))?.hash !== shown.get(path)) edited.add(path);
  const successors = new Set(
    team.views
      .collection('facts')
      .list()
      .map(({ replacedBy }) => replacedBy),
  );
  const ties = new Map<string, string[]>();
  const today = momentOf(team, new Date()).date;

  const tell = (kind: Change['kind'], fact: Omit<Fact, 'path' | 'group'>, by?: string) => {
    const { id, text, outside } = fact;
    const isPrivate = fact.private !== undefined;
    applied.changes.push({ kind, id, text, by, outside, confirmed: fact.confirmed, isPrivate });
  };

  async function retire(work: Work, old: Fact, replacedBy: string, start = today) {
    await retireFact(work, old, { replacedBy, until: start < (startOf(old) ?? '') ? today : start });
    successors.add(replacedBy);
  }

  async function move({ kind, old, by }: Move) {
    const work = { team, draft: new Rehearsal(draft) };
    const isSpare = kind === 'merge' && (await absorb(work, by, old)) && !plan.past.isUsers(old);
    if (isSpare && !successors.has(old.id) && (await team.views.backlinks(old.path)).length === 0)
      work.draft.remove(old.path);
    // The survivor holds from the duplicate's start, so no day has both.
    else await retire(work, old, by.id, startOf(kind === 'merge' ? old : by));
    work.draft.keep();
    tell(kind === 'merge' ? 'merged' : 'retired', old, by.id);
    ties.set(by.id, [...(ties.get(by.id) ?? [markOf(by)]), markOf(old)]);
    applied.seen.push(markOf(old));
  }

  async function pick({ text, group, from, outside, isConfirmed, replaces }: Pick) {
    const fields = {
      text,
      created: momentOf(team, new Date(from.asked.at)).date,
      ...{ agent: from.agent, turn: from.asked.turn ?? from.replies[0]?.turn, message: from.asked.id },
      ...(outside && { outside }),
      ...(from.desk.isPrivate && { private: from.desk.agent }),
      ...(!isConfirmed && { confirmed: false }),
    };
    const { id, isNew } = await addFact(work, { ...fields, group });
    if (!isNew) return;
    tell('added', { id, ...fields });
    const isFree = replaces && !edited.has(replaces.path);
    if (isFree) await retire(work, replaces, id, fields.created);
    if (isFree) tell('retired', replaces, id);
    // Otherwise the next tidying holds it against the fact that was edited, or the user has yet to say yes.
    if (isConfirmed && (isFree || !replaces)) applied.seen.push(markOf({ id, ...fields }));
  }

  for (const step of steps) {
    try {
      if (step.kind === 'pick') await pick(step);
      else if (factsIn(step).some(({ path }) => edited.has(path))) applied.postponed.push(...factsIn(step));
      else await move(step);
    } catch (error) {
      if (!(error instanceof CrewfoldError)) throw error;
      applied.postponed.push(...factsIn(step));
    }
  }
  return { ...applied, ties: [...ties.values()] };
}
