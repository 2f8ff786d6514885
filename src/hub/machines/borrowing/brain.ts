import { Readable } from 'node:stream';
import type { BrainEvent, BrainRequest } from '../../../brains/brain.ts';
import { BrainFailure, failureOf } from '../../../brains/failure.ts';
import type { LentBrain } from '../../../brains/lenders.ts';
import { runTool } from '../../../brains/tools.ts';
import { CrewfoldError, codeOf, messageOf } from '../../../engine/errors.ts';
import { onAbort, unlessAborted } from '../wire/aborts.ts';
import { errorFrom, type Handlers, type Peer } from '../wire/peer.ts';
import { described } from '../wire/tools.ts';
import { startJob } from './job.ts';

const MOST_CHARACTERS = 64 * 2 ** 20;
/** Longer than a machine takes to give up on a CLI. */
const INSPECT_MS = 45_000;

/** A brain that thinks on a machine, with tools that run here. */
export function borrowBrain(peer: Peer, settings: LentBrain['settings'], machine: () => string): LentBrain {
  const brain = settings.name;
  const name = () => `${brain}@${machine()}`;
  const renamed = (error: unknown): CrewfoldError => {
    const { kind, code, details } = error instanceof CrewfoldError ? error : failed;
    const [own, message] = [`The brain "${brain}" `, messageOf(error)];
    const rest = message.startsWith(own) ? message.slice(own.length) : `failed. ${message}`;
    return new CrewfoldError(kind, code, `The brain "${name()}" ${rest}`, {
      ...Object(details),
      brain: name(),
    });
  };
  return {
    name: brain,
    settings,
    async inspect() {
      try {
        const asked = peer.ask('inspect', { brain });
        const { model, problem } = await unlessAborted(asked, AbortSignal.timeout(INSPECT_MS));
        return { model, problem: problem && renamed(errorFrom(problem)) };
      } catch (error) {
        return { problem: renamed(error) };
      }
    },
    async *think(request) {
      try {
        request.signal.throwIfAborted();
        yield* relay(peer, brain, request);
      } catch (error) {
        if (request.signal.aborted) throw failureOf(error, request.signal, String).of(name());
        // Only this side's abort ends a turn. Whatever stopped the brain there, the next one takes over.
        throw renamed(codeOf(error) === 'brain-aborted' ? new Error('It was stopped there.') : error);
      }
    },
  };
}

const failed = { kind: 'failed', code: 'brain-failed', details: undefined } as const;

/** Tool calls wait in line with the events, so none runs before the reader has seen what came first, or after the end. */
async function* relay(peer: Peer, brain: string, request: BrainRequest): AsyncGenerator<BrainEvent> {
  const { tools, steering, signal } = request;
  const line = new Readable({ objectMode: true, read() {} });
  let [characters, isOver, isDone] = [0, false, false];
  let taking: Promise<unknown> = Promise.resolve();
  const enqueue = (item: BrainEvent | (() => Promise<void>), sent: unknown) => {
    characters += JSON.stringify(sent).length;
    if (characters <= MOST_CHARACTERS) line.push(item);
    else
      line.destroy(
        new BrainFailure('brain-bad-stream', 'sent more than one turn may. Ask for less.').of(brain),
      );
  };
  const handlers: Handlers = {
    thought: (event) => enqueue(event, event),
    call: (sent) =>
      new Promise((resolve, reject) => {
        enqueue(async () => (isOver ? undefined : runTool(tools, sent).then(resolve, reject)), sent);
      }),
    take() {
      const taken = taking.then(() => (isOver || signal.aborted ? [] : (steering?.take() ?? [])));
      taking = taken.catch(() => {});
      return taken;
    },
  };
  const sent = { ...request, brain, tools: described(tools), steers: steering !== undefined };
  const job = startJob(peer, ['think', sent], handlers, signal);
  void job.ended.then(() => {
    isOver = true;
    line.push(null);
  });
  const stopListening = [
    steering?.onWaiting(() => peer.tell('nudge', {}, job.id)),
    onAbort(signal, () => line.destroy()),
  ];
  try {
    for await (const item of line) {
      signal.throwIfAborted();
      isDone ||= item.type === 'done';
      if (typeof item === 'function') await item();
      else yield item;
    }
    if (!isDone) throw (await job.ended) ?? new Error('It ended before its reply did.');
  } finally {
    isOver = true;
    for (const stop of stopListening) stop?.();
    await Promise.all([job.stop(), taking]);
  }
}
