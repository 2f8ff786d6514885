import { CrewfoldError, codeOf } from '../../../engine/errors.ts';
import type { PlacedWorkbench } from '../../../team/machines/machines.ts';
import type { Scope, Watching } from '../../../workbench/workbench.ts';
import { unlessAborted } from '../wire/aborts.ts';
import type { Sent } from '../wire/messages.ts';
import type { Handlers, Peer } from '../wire/peer.ts';
import { standIns } from '../wire/tools.ts';
import { startJob } from './job.ts';

/** Opens a workbench on a machine. What this device's user has allowed means nothing there, and is not sent. */
export async function borrowWorkbench(
  peer: Peer,
  machine: string,
  { by, folder, write, web }: Scope,
  { signal, emit }: Watching,
): Promise<Omit<PlacedWorkbench, 'machine'>> {
  signal.throwIfAborted();
  const there = (error: unknown) =>
    error instanceof CrewfoldError && codeOf(error) !== 'machine-offline'
      ? new CrewfoldError(error.kind, error.code, `On ${machine}: ${error.message}`)
      : error;
  const handlers: Handlers = {
    happened: (event) =>
      emit(event.type === 'waiting' ? { ...event, message: `On ${machine}: ${event.message}` } : event),
  };
  const opening = new Promise<Sent<'opened'>>((resolve) => {
    handlers.opened = resolve;
  });
  const job = startJob(peer, ['work', { by, folder, write, web }], handlers, signal);
  const losing = new AbortController();
  let isClosed = false;
  void job.ended.then((error) => {
    const reason = there(error ?? new CrewfoldError('failed', 'stopped', 'The work was ended.'));
    if (!isClosed && !signal.aborted) losing.abort(reason);
  });
  const close = () => {
    isClosed = true;
    return job.stop();
  };
  const whileOpen = <T>(work: Promise<T>) => unlessAborted(unlessAborted(work, losing.signal), signal);
  try {
    const opened = await whileOpen(opening);
    return {
      folder: opened.folder,
      briefing: `You work on the machine ${machine}. ${opened.briefing}`,
      tools: standIns(opened.tools, (sent) => whileOpen(peer.ask('call', sent, job.id))),
      lost: losing.signal,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
