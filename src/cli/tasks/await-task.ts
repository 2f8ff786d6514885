import { setTimeout as pause } from 'node:timers/promises';
import { readAdvert } from '../../device/advert.ts';
import { CrewfoldError, codeOf, messageOf } from '../../engine/errors.ts';
import type { ActionEvent } from '../../hub/actions/action.ts';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { callApi } from '../../hub/api-client.ts';
import type { Door } from '../door.ts';
import { tell } from '../terminal.ts';
import { eventLine } from './lines.ts';

export type Ended = ResultOf<'taskRun'>;

const CANCELLED = 130;
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** `timeout` and `npx` send one signal twice. */
const SAME_SIGNAL_MS = 1000;
const CLOSING_MS = 3000;

export interface Waiting {
  /** The task is on disk. */
  started?(id: string): void;
  /** Shows every event on standard error, and not only those that need the user. */
  verbose?: boolean | undefined;
}

/** Starts a round of a task and waits for its end. A signal cancels the task, and another stops waiting. */
export async function awaitTask(
  door: Door,
  verb: 'run' | 'reply' | 'retry',
  input: Record<string, unknown>,
  { started, verbose }: Waiting,
): Promise<Ended> {
  let id: string | undefined;
  const stopped = new AbortController();
  const cancel = () => {
    if (!id || !stopped.signal.aborted) return;
    door
      .post('tasks/cancel', { id })
      .catch((error) => codeOf(error) === 'not-running' || tell(messageOf(error)));
  };
  const onSignal = () => {
    if (!stopped.signal.aborted) {
      stopped.abort(performance.now());
      cancel();
    } else if (performance.now() - stopped.signal.reason > SAME_SIGNAL_MS) process.exit(CANCELLED);
  };
  const emit = (event: ActionEvent) => {
    if (event.type === 'task') {
      id = event.id;
      started?.(id);
      cancel();
    } else if (event.type === 'warning') tell(event.message);
    else if (event.type !== 'log') return;
    else if (verbose) tell(eventLine(event.event));
    else if (['waiting', 'warning'].includes(event.event.type)) tell(event.event.text ?? '');
  };

  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    const ended = await door.call<Ended>({
      ...{ method: 'POST', route: `tasks/${verb}`, input: { ...input, notify: notifyIn(process.env) } },
      ...{ emit, apart: true, unless: stopped.signal },
    });
    process.exitCode = ended.exit_code ?? 1;
    void seeKeeperOff(door);
    return ended;
  } catch (error) {
    if (codeOf(error) === 'stopped') process.exitCode = CANCELLED;
    if (!id || codeOf(error) !== 'disconnected') throw error;
    const message = `The hub went away before the task had ended. See \`crewfold task status ${id}\`; if it was interrupted, \`crewfold task retry ${id}\` runs it again.`;
    throw new CrewfoldError('unavailable', 'disconnected', message, { id });
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}

/** Whichever command had the last task stays until the folder is closed, so that a script finds it at rest. */
async function seeKeeperOff({ location }: Door): Promise<void> {
  const keeper = readAdvert(location);
  if (!keeper || keeper.serving) return;
  const listed = await callApi<ResultOf<'taskList'>>(keeper, { method: 'GET', route: 'tasks/list' }).catch(
    () => {},
  );
  if (listed?.tasks.some(({ state }) => state === 'running')) return;
  const until = Date.now() + CLOSING_MS;
  while (readAdvert(location)?.pid === keeper.pid && Date.now() < until) await pause(10);
}

/** A hub has an environment of its own, which counts where this one says nothing. */
function notifyIn({ PI_NOTIFY_URL: url, PI_NOTIFY_SECRET: secret, PI_NOTIFY_OFF: off }: NodeJS.ProcessEnv) {
  return {
    url: url || undefined,
    secret: secret || undefined,
    off: off ? !/^(0|false|no)$/i.test(off) : undefined,
  };
}
