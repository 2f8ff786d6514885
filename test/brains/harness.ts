import { onTestFinished } from 'vitest';
import { z } from 'zod';
import { createApiBrain } from '../../src/brains/api/api-brain.ts';
import type { BrainEvent, BrainRequest, BrainTool } from '../../src/brains/brain.ts';
import type { BrainSettings } from '../../src/brains/settings.ts';
import { CrewfoldError } from '../../src/engine/errors.ts';
import { type Script, type Step, startModelServer } from '../support/model-server.ts';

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

export async function outcomeOf(turn: AsyncIterable<BrainEvent>, onEvent?: (event: BrainEvent) => void) {
  const events: BrainEvent[] = [];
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
  return { events, error, text: events.map((event) => (event.type === 'text' ? event.text : '')).join('') };
}
