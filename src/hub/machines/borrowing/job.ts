import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { onAbort } from '../wire/aborts.ts';
import type { Sent } from '../wire/messages.ts';
import type { Handlers, Peer } from '../wire/peer.ts';

/** A machine that has not answered by then has lost the link, and ends the job when it notices. */
const STOP_MS = 5000;

/** Starts a job on a machine. An abort stops it. */
export function startJob<M extends 'think' | 'work'>(
  peer: Peer,
  [method, sent]: [M, Omit<Sent<M>, 'job'>],
  handlers: Handlers,
  signal: AbortSignal,
) {
  const id = randomUUID();
  const stopHandling = peer.on(handlers, id);
  /** Resolves to why it failed, if it did. */
  const ended: Promise<unknown> = peer.ask(method, { ...sent, job: id } as Sent<M>).catch((error) => error);
  const stopListening = onAbort(signal, () => peer.tell('stop', {}, id));
  return {
    id,
    ended,
    /** Resolves once its processes are gone. */
    async stop(): Promise<void> {
      stopListening();
      stopHandling();
      peer.tell('stop', {}, id);
      await Promise.race([ended, delay(STOP_MS, undefined, { ref: false })]);
    },
  };
}
