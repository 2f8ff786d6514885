import { existsSync, readdirSync, readlinkSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { z } from 'zod';
import { createApiBrain } from '../../src/brains/api/api-brain.ts';
import type { BrainMessage, BrainRequest, BrainTool, Steering } from '../../src/brains/brain.ts';
import { Brains, type BrainsOptions, type RelayEvent } from '../../src/brains/brains.ts';
import type { BrainSettings } from '../../src/brains/settings.ts';
import { CrewfoldError } from '../../src/engine/errors.ts';
import { type Script, type Step, startModelServer } from '../support/model-server.ts';
import { tempFolder } from '../support/temp.ts';

export const KEY = 'dummy-key-for-tests';

export async function serve(script: Script | Step[]) {
  const server = await startModelServer(Array.isArray(script) ? ({ index }) => script[index] ?? {} : script);
  onTestFinished(() => server.close());
  return server;
}

/** A brain on a scripted server, with a `note` tool that records what it is given. */
export async function setUp(
  script: Script | Step[],
  settings: Pick<BrainSettings, 'kind'> & Partial<BrainSettings>,
) {
  const server = await serve(script);
  const brain = createApiBrain(
    { name: 'mind', url: server.url, model: 'test-model', keyEnv: 'MIND_KEY', ...settings },
    { MIND_KEY: KEY },
  );
  const notes: unknown[] = [];
  const note = tool(async (input) => `noted ${notes.push(input)}`);
  const think = (request: Partial<BrainRequest> = {}) =>
    brain.think(requestOf({ tools: [note], ...request }));
  return { server, notes, think, run: (request?: Partial<BrainRequest>) => outcomeOf(think(request)) };
}

/** A device's brains. */
export function brainsOf(configured: BrainSettings[], options: Partial<BrainsOptions> = {}): Brains {
  return new Brains({
    configured: () => configured,
    env: {},
    secret: () => undefined,
    folder: tempFolder(),
    ...options,
  });
}

/** Holds the user's messages as a turn does. */
export class Mailbox implements Steering {
  readonly waiting: BrainMessage[] = [];
  private readonly listeners = new Set<() => void>();

  send(text: string): void {
    this.waiting.push({ role: 'user', text });
    for (const listener of this.listeners) listener();
  }

  onWaiting(listener: () => void): () => void {
    this.listeners.add(listener);
    if (this.waiting.length > 0) queueMicrotask(listener);
    return () => void this.listeners.delete(listener);
  }

  async take(): Promise<BrainMessage[]> {
    return this.waiting.splice(0);
  }
}

/** The ids of the processes that work in the folder or below it. Only Linux shows them. */
export function processesIn(folder: string): string[] {
  return (existsSync('/proc/self') ? readdirSync('/proc') : []).filter((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`).startsWith(folder);
    } catch {
      return false;
    }
  });
}

export const PICTURE = {
  mediaType: 'image/png',
  bytes: Buffer.from(
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
    'base64',
  ),
};

export function tool(run: BrainTool['run']): BrainTool {
  const input = z.object({ text: z.string(), tag: z.string().optional() });
  return { name: 'note', description: 'Keeps a note', input, run };
}

export const call = (text: string) => ({ name: 'note', input: { text } });

export function requestOf(request: Partial<BrainRequest> = {}): BrainRequest {
  return {
    instructions: 'Be brief.',
    messages: [{ role: 'user', text: 'Hello' }],
    tools: [],
    signal: new AbortController().signal,
    ...request,
  };
}

export async function outcomeOf(turn: AsyncIterable<RelayEvent>, onEvent?: (event: RelayEvent) => void) {
  const events: RelayEvent[] = [];
  let error: CrewfoldError | undefined;
  try {
    for await (const event of turn) {
      events.push(event);
      onEvent?.(event);
    }
  } catch (thrown) {
    if (!(thrown instanceof CrewfoldError)) throw thrown;
    error = thrown;
  }
  const warnings = events.flatMap((event) => (event.type === 'warning' ? event.message : []));
  return {
    events,
    error,
    warnings,
    text: events.map((event) => (event.type === 'text' ? event.text : '')).join(''),
  };
}
