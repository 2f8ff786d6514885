import { setMaxListeners } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { removeAdvert } from '../device/advert.ts';
import { Device } from '../device/device.ts';
import { Serial } from '../engine/changes/serial.ts';
import { CrewfoldError, codeOf, messageOf } from '../engine/errors.ts';
import { diskError } from '../engine/files/disk-errors.ts';
import { diskCache } from '../engine/state/disk-cache.ts';
import { LevelState } from '../engine/state/level-state.ts';
import { MemoryState } from '../engine/state/memory-state.ts';
import type { StateStore } from '../engine/state/state-store.ts';
import { type Action, type Call, perform } from './actions/action.ts';
import { Hub, type HubOptions } from './hub.ts';
import type { Needs } from './needs.ts';
import type { Claim } from './role.ts';

/** The one process that has a folder open. It holds the lock, and keeps it when the folder's role changes. */
export class Owner {
  /** Where this process answers, once it does. */
  origin: string | undefined;
  private readonly stopping = new AbortController();
  private readonly calls = new Set<Promise<unknown>>();
  private readonly reopenings = new Serial();
  private closing = false;
  private current: Promise<Hub>;

  private constructor(
    readonly options: HubOptions,
    readonly device: Device,
    private readonly store: StateStore,
  ) {
    // Each call under way listens to it.
    setMaxListeners(0, this.signal);
    this.current = this.openHub(options.claim);
  }

  /** Resolves to `undefined` while another process owns the folder. With `needs`, it can answer only that call. */
  static async open(options: HubOptions, needs?: Needs): Promise<Owner | undefined> {
    const store = await openState(options);
    if (!store) return undefined;
    try {
      // What a killed owner left may name a process id that is in use again.
      removeAdvert(options.location, true);
      const only = await needs?.(options.location.root, { store, cache: cacheOf(options) });
      const owner = new Owner({ ...options, only }, new Device(options.location), store);
      await owner.hub();
      return owner;
    } catch (error) {
      await store.close();
      throw error;
    }
  }

  /** Aborted when the hub is told to stop. */
  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  hub(): Promise<Hub> {
    return this.current;
  }

  /** `fresh` says that the folder was scanned after the caller made its request. */
  async perform(
    action: Action,
    input: unknown,
    call: Omit<Call, 'owner'> & { fresh?: boolean },
  ): Promise<unknown> {
    if (this.closing) throw new CrewfoldError('unavailable', 'closing', 'The hub is stopping. Try again.');
    // Not `AbortSignal.any`, which on Node 20 keeps every signal alive as long as the hub's own.
    const stopped = new AbortController();
    const stop = () => stopped.abort();
    for (const signal of [this.signal, call.signal]) signal.addEventListener('abort', stop);
    if (call.signal.aborted) stop();
    const work = (async () => {
      const hub = await this.current;
      if (!call.fresh) await hub.team.settle();
      return perform(action, hub, input, { ...call, signal: stopped.signal, owner: this });
    })();
    this.calls.add(work);
    try {
      return await work;
    } catch (error) {
      // The caller's own token was good, so it was the host that refused this device's.
      if (call.caller.kind === 'owner' && codeOf(error) === 'unauthorized')
        throw new CrewfoldError('failed', 'revoked', messageOf(error));
      throw error;
    } finally {
      this.calls.delete(work);
      for (const signal of [this.signal, call.signal]) signal.removeEventListener('abort', stop);
    }
  }

  /** Opens the folder anew, in the role that device state or the claim gives it. */
  reopen(claim?: Claim): Promise<Hub> {
    return this.reopenings.run(async () => {
      const closed = this.current.then((hub) => hub.close());
      const claimed = closed.then(() => this.openHub(claim));
      this.current = claimed.catch(() => this.openHub(undefined));
      return claimed;
    });
  }

  get callsUnderWay(): number {
    return this.calls.size;
  }

  /** Resolves when no call, turn or task is under way, and every save is taken in. */
  async idle(): Promise<void> {
    do {
      await Promise.allSettled(this.calls);
      const hub = await this.current;
      await hub.idle();
      await hub.team.queue.settle();
    } while (this.calls.size > 0);
  }

  /** Ends running turns early. What they did so far is kept. */
  stop(): void {
    this.stopping.abort();
  }

  /** Waits for the calls under way, commits what is pending, and gives up the lock. */
  async close(): Promise<void> {
    this.closing = true;
    await Promise.allSettled(this.calls);
    try {
      await (await this.current).close();
    } finally {
      removeAdvert(this.options.location);
      await this.store.close();
    }
  }

  private openHub(claim: Claim | undefined): Promise<Hub> {
    return Hub.open({ ...this.options, claim, stopping: this.signal }, this.device, {
      store: this.store,
      cache: cacheOf(this.options),
    });
  }
}

const cacheOf = ({ location }: HubOptions) => diskCache(join(location.state, 'cache'));

async function openState({ location, mode }: HubOptions): Promise<StateStore | undefined> {
  try {
    mkdirSync(location.state, { recursive: true, mode: 0o700 });
    return await LevelState.open(join(location.state, 'db'));
  } catch (error) {
    if (codeOf(error) === 'locked') return undefined;
    const failure = diskError('create', location.state, error);
    // Reading needs no state, and must work on a full disk.
    if (mode === 'read' && failure.code === 'disk-full') return new MemoryState();
    throw failure;
  }
}
