import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { readAdvert } from '../device/advert.ts';
import type { Location } from '../device/location.ts';
import { remoteAddress } from '../device/reach.ts';
import { CrewfoldError } from '../engine/errors.ts';
import { actions } from '../hub/actions/actions.ts';
import type { HubOptions } from '../hub/hub.ts';
import { type Needs, needsOf } from '../hub/needs.ts';
import { Owner } from '../hub/owner.ts';
import type { ListenOptions } from '../server/listen.ts';
import { collections } from '../team/collections.ts';
import { type Request, whenFree } from './door.ts';
import { stopOnSignal } from './signals.ts';
import { counted, print, progress, tell } from './terminal.ts';

const LOCK_CHECK_MS = 1000;

type Follow = (answer: Promise<unknown>, owner: Owner) => void;

function open(options: Omit<HubOptions, 'env'>, needs?: Needs) {
  const onProgress = (read: number, files: number) =>
    progress(`Reading the folder: ${counted(files - read, 'file')} left`);
  return Owner.open({ ...options, env: process.env, onProgress }, needs);
}

/** A second try at the lock from the process that has it would give it up: such locks go with any closed handle. */
let isOpenHere = false;

/**
 * Opens the folder for one request. Resolves to `undefined` while another process has it. `follow` sees the
 * answer as soon as there is one, whereas the folder stays open for whatever else was asked meanwhile.
 */
export async function performHere(
  location: Location,
  request: Request,
  follow?: Follow,
): Promise<{ result: unknown } | undefined> {
  if (isOpenHere) return undefined;
  isOpenHere = true;
  try {
    return await openAndPerform(location, request, follow);
  } finally {
    isOpenHere = false;
  }
}

async function openAndPerform(location: Location, request: Request, follow: Follow | undefined) {
  const { method, route, input = {}, emit, claim } = request;
  const action = actions.find((action) => action.method === method && action.route === route);
  if (!action) {
    const message = `There is no collection "${route}". Use one of: ${Object.keys(collections).join(', ')}.`;
    throw new CrewfoldError('usage', 'unknown-collection', message);
  }
  // A command is over soon, so collecting garbage less often costs it no memory for long.
  setFlagsFromString('--semi-space-growth-factor=16');
  const mode = method === 'GET' && !claim ? 'read' : 'write';
  const owner = await open({ location, mode, claim, warn: tell }, needsOf(action, input));
  if (!owner) return undefined;
  const ignoreSignals = stopOnSignal(() => owner.stop());
  let stopListening: (() => Promise<void>) | undefined;
  try {
    if (emit) stopListening = await (await import('../server/listen.ts')).listen(owner);
    const call = { caller: { kind: 'owner' }, signal: owner.signal, emit, fresh: true } as const;
    const answer = owner.perform(action, input, call);
    follow?.(answer, owner);
    return { result: await answer };
  } finally {
    const settled = emit ? owner.idle() : Promise.resolve();
    await settled
      .finally(() => owner.close())
      .finally(stopListening)
      .finally(ignoreSignals);
  }
}

/** Starts a hub that answers until it is closed. `stopped` says that it should be. */
export async function startHub(location: Location, options: ListenOptions, warn = tell) {
  // A hub is idle most of its life, and V8 would otherwise keep the heap that its start needed.
  setFlagsFromString('--optimize-for-size');
  const stopped = new AbortController();
  const server = import('../server/listen.ts');
  // A command may have the folder for as long as its task takes.
  const owner = await whenFree(async () => {
    const owner = await open({ location, mode: 'serve', claim: 'init', warn });
    const running = owner ? undefined : readAdvert(location);
    if (!running?.serving) return owner;
    const message = `A hub is already running on ${location.root}, at ${running.origin} (process ${running.pid}).`;
    throw new CrewfoldError('conflict', 'locked', message);
  }, Number.POSITIVE_INFINITY);
  stopOnSignal(() => stopped.abort());
  // The lock is in the state folder, so without that a second process could open the data folder.
  const lockCheck = setInterval(() => {
    if (!owner.origin || readAdvert(location)?.pid === process.pid) return;
    warn(
      `The device state in ${location.state} was deleted, so the hub stops. No file is lost; start it again.`,
    );
    process.exitCode = 1;
    stopped.abort();
  }, LOCK_CHECK_MS);
  let stopListening: (() => Promise<void>) | undefined;
  const close = () => {
    clearInterval(lockCheck);
    owner.stop();
    return owner.close().finally(stopListening);
  };
  try {
    stopListening = await (await server).listen(owner, options);
  } catch (error) {
    await close();
    throw error;
  }
  return { owner, stopped: stopped.signal, close };
}

/** Runs the hub until it is told to stop. */
export async function serve(location: Location, options: ListenOptions): Promise<void> {
  const { owner, stopped, close } = await startHub(location, options);
  try {
    const hub = await owner.hub();
    print(`ready ${owner.origin}`);
    tell(`The ${hub.role} is running on ${location.root}. Stop it with Ctrl+C.`);
    const remote = owner.device.listenProblem ? undefined : remoteAddress(owner.device.data);
    if (remote) tell(`Other machines reach it at ${remote.origin}.`);
    for (const note of [hub.idleReason, await hub.pauseReason()]) if (note) tell(note);
    if (!stopped.aborted) await once(stopped, 'abort');
  } finally {
    await close();
  }
}
