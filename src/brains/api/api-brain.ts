import type { ToolResultPart } from 'ai';
import { messageOf } from '../../engine/errors.ts';
import type { Brain, BrainEvent, BrainRequest } from '../brain.ts';
import { type Connection, connectionOf } from '../connection.ts';
import { BrainFailure, quote } from '../failure.ts';
import type { BrainSettings, Environment } from '../settings.ts';
import { suitableModel } from '../vendors.ts';
import { acceptableDialog, wellFormed } from './dialog.ts';
import { ReplyText } from './reply-text.ts';
import { streamStep } from './step.ts';
import { describeTools, runTool, type ToolCall } from './tools.ts';

export const MAX_STEPS = 25;

/** A brain behind the Messages, Responses or Chat Completions API. */
export function createApiBrain(settings: BrainSettings, env: Environment): Brain {
  return {
    name: settings.name,
    async *think(request) {
      const connection = connectionOf(settings, env);
      if (connection instanceof BrainFailure) throw connection.of(settings.name);
      const wish = settings.model ? undefined : suitableModel(settings.kind, request.model);
      try {
        yield* turnOnWishedModel(connection, wish, request);
      } catch (error) {
        throw failureOf(error, request.signal, connection.key).of(settings.name);
      }
    },
  };
}

/** Agent files outlive the models that they name, so one that the server lacks gives way to the default. */
async function* turnOnWishedModel(connection: Connection, wish: string | undefined, request: BrainRequest) {
  if (wish !== undefined && wish !== connection.model) {
    let begun = false;
    try {
      for await (const event of turn(connection, wish, request)) {
        begun = true;
        yield event;
      }
      return;
    } catch (error) {
      if (begun || !(error instanceof BrainFailure && error.code === 'brain-unknown-model')) throw error;
    }
  }
  yield* turn(connection, connection.model, request);
}

async function* turn(
  connection: Connection,
  model: string,
  request: BrainRequest,
): AsyncGenerator<BrainEvent> {
  const { signal } = request;
  const system = request.instructions.trim() ? wellFormed(request.instructions) : undefined;
  const messages = acceptableDialog(request.messages);
  const tools = describeTools(request.tools, connection.kind);
  const reply = new ReplyText();
  const usage: { inputTokens?: number; outputTokens?: number } = {};

  for (let step = 1; step <= MAX_STEPS; step++) {
    let calls: ToolCall[] = [];
    reply.startStep();
    for await (const part of streamStep({ connection, model, system, messages, tools, signal })) {
      if (part.type === 'text') {
        const text = reply.add(part.text);
        if (text) yield { type: 'text', text };
        continue;
      }
      calls = part.calls;
      messages.push(...part.messages);
      for (const count of ['inputTokens', 'outputTokens'] as const) {
        if (part.usage[count] !== undefined) usage[count] = (usage[count] ?? 0) + part.usage[count];
      }
    }

    if (calls.length === 0) {
      if (reply.isEmpty) {
        const what = step === 1 ? 'gave an empty reply' : 'used its tools, then gave an empty reply';
        throw new BrainFailure('brain-empty-reply', `${what}. Ask again, or use another model.`);
      }
      yield { type: 'done', model, ...usage };
      return;
    }
    // The model would never see the results of calls made in the last step.
    if (step < MAX_STEPS) messages.push({ role: 'tool', content: yield* runCalls(calls, request) });
  }
  throw new BrainFailure(
    'brain-too-many-steps',
    `was still calling tools after ${MAX_STEPS} steps, and was stopped. Ask for less at a time.`,
  );
}

async function* runCalls(
  calls: ToolCall[],
  { tools, signal }: BrainRequest,
): AsyncGenerator<BrainEvent, ToolResultPart[]> {
  const results: ToolResultPart[] = [];
  for (const call of calls) {
    signal.throwIfAborted();
    yield { type: 'tool', name: call.toolName, input: call.input };
    // The reader may have aborted on seeing the event.
    signal.throwIfAborted();
    results.push(await runTool(tools, call));
  }
  return results;
}

function failureOf(error: unknown, signal: AbortSignal, key: string | undefined): BrainFailure {
  if (signal.aborted) {
    return new BrainFailure(
      'brain-aborted',
      'was stopped before it finished. Send the message again to retry.',
    );
  }
  if (error instanceof BrainFailure) return error;
  return new BrainFailure('brain-failed', `failed (${quote(messageOf(error), key)}). Try again.`);
}
