import type { Draft } from '../../../engine/changes/change.ts';
import { Rehearsal } from '../../cards/rehearsal.ts';
import { HUB } from '../../conversations/letter.ts';
import { leaveNote } from '../../inbox/leave-note.ts';
import { shortId } from '../../names.ts';
import type { Team } from '../../team.ts';
import { checkNotPaused, type Stage } from '../../turns/stage.ts';
import { brokenFacts } from '../broken.ts';
import type { Fact } from '../fact.ts';
import { holds } from '../standing.ts';
import { apply } from './apply.ts';
import type { Tokens } from './ask.ts';
import { consult } from './consult.ts';
import { unreadExchanges } from './exchanges.ts';
import { addToLedger, isBlank, Ledger, markOf } from './ledger.ts';
import { Past } from './past.ts';
import { mayBeMined, withoutRestatements } from './picks.ts';
import { Plan } from './plan.ts';
import { type Report, summaryOf } from './report.ts';

export interface TidyOptions {
  dryRun?: boolean | undefined;
  /** Its key in `runs/`. */
  key?: string | undefined;
  /** The conversations with a turn under way. */
  busy(): string[];
  signal: AbortSignal;
}

/** Not one that is held back for a secret, or whose file is broken. */
function tidyableIn({ views, queue, shared }: Team): Fact[] {
  const broken = brokenFacts({ views });
  const isShared = (path: string) => shared.files.get(path)?.hash === queue.files.get(path)?.hash;
  return views
    .collection('facts')
    .list({ where: (fact) => holds(fact) && !broken.has(fact.path) && isShared(fact.path) });
}

async function pastOf(stage: Stage): Promise<Past> {
  await stage.team.settle();
  checkNotPaused(stage);
  await stage.history.commitPending();
  return Past.of(stage);
}

/** Plans with nothing written, and then makes one change. Run one at a time. */
export async function tidy(stage: Stage, options: TidyOptions): Promise<Report> {
  const { team, history, runs } = stage;
  const { dryRun = false, signal } = options;
  const turn = `t-${shortId()}`;
  const ledger = await Ledger.of(team);
  const past = await pastOf(stage);
  const facts = tidyableIn(team);
  const shown = new Map(facts.map(({ path }) => [path, team.queue.files.get(path)?.hash]));
  const exchanges = await unreadExchanges(team, ledger, options.busy());
  const oldest = exchanges[0] ? Date.parse(exchanges[0].asked.at) : Infinity;
  const plan = new Plan(ledger, past);
  plan.mergeExactDuplicates(facts);
  const changed = facts.filter((fact) => !ledger.hasSeen(fact) && !plan.hasLost(fact));
  const mayShow = (fact: Fact) => shown.has(fact.path) && holds(fact) && !plan.hasLost(fact);
  const mayMine = mayBeMined(team, await past.goneSince(oldest));
  const spent = new Map<string, Tokens>();

  async function recordRuns(draft: Draft, state: 'done' | 'withdrawn') {
    const key = options.key ?? `tidy@${turn}`;
    for (const [index, [agent, tokens]] of [...spent].entries())
      await runs.record(draft, { key: index ? `${key}/${agent}` : key, state, turn, agent, ...tokens });
  }

  async function run(): Promise<Report> {
    const done = await consult({ stage, plan, signal, mayShow, mayMine, spent }, { changed, exchanges });
    // The user may have forgotten something meanwhile.
    const steps = withoutRestatements(team, await (await pastOf(stage)).goneSince(oldest), plan.steps);
    signal.throwIfAborted();
    // With no fact to change it is no turn, or `undo last` would find nothing to reverse.
    const author = steps.length > 0 ? { name: HUB, turn } : { name: HUB };
    return team.queue.change({ author, summary: 'Tidy the memory' }, async (real) => {
      checkNotPaused(stage);
      const draft = dryRun ? new Rehearsal(real) : real;
      const applied = await apply({ team, draft }, plan, steps, shown);
      const postponed = new Set(applied.postponed.map(markOf));
      const entry = {
        seen: [...done.changed.map(markOf), ...applied.seen].filter((mark) => !postponed.has(mark)),
        ties: applied.ties,
        read: Object.fromEntries(done.exchanges.map(({ conversation, asked }) => [conversation, asked.at])),
      };
      const seen = new Set(entry.seen);
      const changes = applied.changes.flatMap(({ isPrivate, ...change }) => (isPrivate ? [] : change));
      const report = {
        turn: applied.changes.length > 0 && !dryRun ? turn : null,
        changes,
        privateChanges: applied.changes.length - changes.length,
        left: {
          facts: new Set([...changed.map(markOf).filter((mark) => !seen.has(mark)), ...postponed]).size,
          messages: exchanges.length - done.exchanges.length,
        },
        warnings: done.warnings,
      };
      const summary = summaryOf(report, dryRun);
      const outside = changes.some((change) => change.outside) || undefined;
      if (report.turn)
        leaveNote(
          draft,
          { kind: 'result', title: 'The memory was tidied', source: 'memory', outside },
          summary,
        );
      if (!isBlank(entry)) await addToLedger(team, draft, entry);
      if (!dryRun) await recordRuns(draft, 'done');
      return { ...report, summary };
    });
  }

  try {
    return await run();
  } catch (error) {
    // Not `failed`, which would ask for a retry: the next tidying takes the work up by itself.
    const record = (draft: Draft) => recordRuns(draft, 'withdrawn');
    if (!dryRun && !history.pauseReason())
      await team.queue.change({ author: { name: HUB } }, record).catch(() => {});
    throw error;
  } finally {
    // A commit that fails is tried again.
    for (const own of [turn, undefined]) await history.commitPending(own).catch(() => {});
  }
}
