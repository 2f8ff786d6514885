import { setTimeout as pause } from 'node:timers/promises';
import type { Draft } from '../../engine/changes/change.ts';
import { CrewfoldError, messageOf } from '../../engine/errors.ts';
import { type Ending, reportEnding } from '../delegation/report.ts';
import { resumed } from '../turns/stage.ts';
import { type Desk, isPaused } from './desk.ts';
import { asFile, forceStatus, resultPath } from './files.ts';
import { ORDERS, type Outcome, runKey, TICKETS } from './order.ts';
import type { Round } from './round.ts';
import { notify, webhookFor } from './webhook.ts';

const RETRY_MS = 2000;

interface Verdict {
  state: Ending['state'];
  exit_code: number;
}

const VERDICTS: Record<string, Verdict> = {
  cancelled: { state: 'cancelled', exit_code: 130 },
  timeout: { state: 'failed', exit_code: 124 },
  interrupted: { state: 'interrupted', exit_code: 1 },
};

const verdictOf = ({ failure }: Outcome): Verdict =>
  failure ? (VERDICTS[failure.code] ?? { state: 'failed', exit_code: 1 }) : { state: 'done', exit_code: 0 };

/**
 * Puts the ending in the folder as soon as that can take it, and keeps it in device state until then. One that is
 * `left` is saved at the next start.
 */
export async function saveEnding(
  desk: Desk,
  round: Round,
  outcome: Outcome,
  onStored: () => void,
): Promise<'saved' | 'deleted' | 'left'> {
  const { team, state, history, halted } = desk;
  const { id, journal } = round;
  let isKept = false;
  const keep = async (why: string) => {
    round.ticket = { ...round.ticket, outcome };
    isKept ||= await state.write(new Map([[TICKETS + id, round.ticket]])).then(
      () => true,
      () => false,
    );
    round.standStill(`It has ended, and its result is saved when it can be. ${why}`);
  };
  const unsaved = () =>
    new CrewfoldError('failed', 'result-unsaved', `Task ${id}: ${round.waiting}`, {
      id,
      result: outcome.text,
    });
  for (let attempt = 0; ; attempt++) {
    if (isPaused(desk)) {
      await keep(history.pauseReason() ?? 'Git is at work in the folder.');
      await resumed(desk, halted);
      if (isPaused(desk)) break;
      await team.settle();
    }
    try {
      return await team.queue.change({ author: journal.author }, async (draft) => {
        draft.batch.onStored(onStored);
        return (await record(desk, draft, round, outcome)) ? 'saved' : 'deleted';
      });
    } catch (error) {
      await keep(messageOf(error));
      if (attempt === 0) desk.warn(unsaved().message);
      round.settle(unsaved());
      if (halted.aborted || (isKept && !desk.isServing)) break;
      await pause(RETRY_MS, undefined, { signal: halted }).catch(() => {});
    }
  }
  round.settle(unsaved());
  return 'left';
}

/** One change, so that a result is never there without its report, nor reported twice. */
async function record({ team, runs }: Desk, draft: Draft, round: Round, outcome: Outcome): Promise<boolean> {
  const { id, order, isClaimed, isHearsay } = round.ticket;
  const { failure, brain, model, outside, inputTokens, outputTokens } = outcome;
  const { state, exit_code } = verdictOf(outcome);
  const summary = `state=${state} exit=${exit_code}${failure ? ` ${failure.message}` : ''}`;
  const exists = await round.journal.writeIn(draft, { type: 'finished', text: summary });
  draft.batch.delete(TICKETS + id);
  if (!isHearsay && (exists || isClaimed)) {
    const run = { key: runKey(id, order.round), task: id, agent: order.agent, inputTokens, outputTokens };
    await runs.record(draft, { ...run, state: state === 'cancelled' ? 'stopped' : state });
  }
  if (!exists) draft.batch.delete(ORDERS + id);
  if (!exists) return false;

  const text = [failure && `[The task did not finish. ${failure.message}]`, outcome.text]
    .filter(Boolean)
    .join('\n\n');
  if (outcome.text || !(await draft.read(resultPath(id)))) draft.write(resultPath(id), asFile(text));
  await forceStatus(team, draft, id, {
    ...{ state, exit_code, round: order.round, ended: new Date().toISOString(), waiting: undefined },
    ...{ error: failure?.message, error_code: failure?.code },
    ...(brain && { brain, model }),
    ...(outside && { outside }),
    ...(!isHearsay && { acknowledged: Boolean(order.call) }),
  });
  const { title, owner, origin } = order;
  const ending = {
    id,
    round: order.round,
    state,
    title,
    owner,
    origin,
    text,
    outside: outside || order.outside,
  };
  // A file alone wakes nobody, and leaves only a note in the inbox.
  if (!order.call) await reportEnding(team, draft, isHearsay ? { ...ending, owner: undefined } : ending);
  return true;
}

/** Calls the webhook, if there is one. Never rejects. */
export async function announce(desk: Desk, round: Round, outcome: Outcome): Promise<void> {
  const { id, order, skipsWebhook, isHearsay } = round.ticket;
  const webhook = !order.call && !skipsWebhook && !isHearsay && webhookFor(desk.env, round.notify);
  if (!webhook) return;
  const notice = { id, owner: order.owner ?? null, ...verdictOf(outcome) };
  await round.journal.add('notify', await notify(webhook, notice));
  await round.journal.commit();
}
