import { setMaxListeners } from 'node:events';
import type { Device } from '../../../device/device.ts';
import { CrewfoldError } from '../../../engine/errors.ts';
import { onAbort } from '../wire/aborts.ts';
import type { Handlers, Peer } from '../wire/peer.ts';

const MOST_JOBS = 32;

export interface Job {
  /** Throws if the offer does not cover it. It is called first, and after each change to device state. */
  check(): void;
  /** Leaves no process behind. It may add to `handlers`, which get the job's messages. */
  run(signal: AbortSignal, handlers: Handlers): Promise<void>;
}

/** What this device is doing for its host. No job outlives the link, or the offer that allows it. */
export class Jobs {
  private readonly running = new Set<Promise<void>>();

  constructor(
    private readonly peer: Peer,
    private readonly device: Device,
  ) {}

  async run(id: string, job: Job): Promise<void> {
    job.check();
    if (this.running.size >= MOST_JOBS)
      throw new CrewfoldError('unavailable', 'machine-busy', `It has ${MOST_JOBS} jobs running already.`);
    const ending = new AbortController();
    setMaxListeners(0, ending.signal);
    const handlers: Handlers = {
      stop: () => ending.abort(new CrewfoldError('failed', 'stopped', 'The host stopped it.')),
    };
    const stopListening = [
      this.peer.on(handlers, id),
      onAbort(this.peer.closed, () => ending.abort(this.peer.closed.reason)),
      this.device.subscribe(() => {
        try {
          job.check();
        } catch (error) {
          ending.abort(error);
        }
      }),
    ];
    const work = job.run(ending.signal, handlers);
    this.running.add(work);
    try {
      await work;
    } catch (error) {
      throw ending.signal.reason ?? error;
    } finally {
      this.running.delete(work);
      for (const stop of stopListening) stop();
    }
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.running);
  }
}
