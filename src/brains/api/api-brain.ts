import { type Brain, type BrainEvent, type BrainRequest, TASK_STEPS } from '../brain.ts';
import { type Choice, choiceOf } from '../choice.ts';
import { type Connection, connectionOf, type Vault } from '../connection.ts';
import { BrainFailure, emptyReply, failureOf, quote, tooManySteps } from '../failure.ts';
import { ReplyText } from '../reply-text.ts';
import type { BrainSettings, Environment } from '../settings.ts';
import { acceptableDialog, modelMessage } from './dialog.ts';
import { History } from './history.ts';
import { type StepPart, type StepRequest, streamStep } from './step.ts';
import { describeTools, runCalls, type ToolCall } from './tools.ts';

export const MAX_STEPS = 25;

/** A brain behind the Messages, Responses or Chat Completions API. */
export function createApiBrain(settings: BrainSettings, env: Environment, secret?: Vault): Brain {
  return {
    name: settings.name,
    async *think(request) {
      const connection = connectionOf(settings, env, secret);
      if (connection instanceof BrainFailure) throw connection.of(settings.name);
      try {
        yield* turn(connection, choiceOf(settings, request), request);
      } catch (error) {
        throw failureOf(error, request.signal, (text) => quote(text, connection.key)).of(settings.name);
      }
    },
  };
}

async function* turn(
  connection: Connection,
  choice: Choice,
  request: BrainRequest,
): AsyncGenerator<BrainEvent> {
  const { signal } = request;
  const { model = connection.model, effort } = choice;
  const system = request.instructions.trim() ? request.instructions.toWellFormed() : undefined;
  const messages = acceptableDialog(request.messages);
  const tools = describeTools(request.tools, connection.kind);
  const reply = new ReplyText();
  const done: Extract<BrainEvent, { type: 'done' }> = { type: 'done', model, ...(effort && { effort }) };
  const [most, history] = request.isTask ? [TASK_STEPS, new History(messages)] : [MAX_STEPS];
  const asked = { connection, model, effort, system, messages, tools, signal };

  for (let step = 1; step <= most; step++) {
    let calls: ToolCall[] = [];
    reply.startStep();
    for await (const part of fittedStep(asked, history)) {
      if (part.type === 'text') {
        const text = reply.add(part.text);
        if (text) yield { type: 'text', text };
        continue;
      }
      calls = part.calls;
      done.model = part.model || model;
      messages.push(...part.messages);
      for (const count of ['inputTokens', 'outputTokens'] as const) {
        if (part.usage[count] !== undefined) done[count] = (done[count] ?? 0) + part.usage[count];
      }
    }

    if (calls.length === 0) {
      if (reply.isEmpty) throw emptyReply(step > 1);
      yield done;
      return;
    }
    // The model would never see the results of calls made in the last step.
    if (step === most) break;
    messages.push({ role: 'tool', content: yield* runCalls(calls, request) });
    signal.throwIfAborted();
    messages.push(...((await request.steering?.take()) ?? []).map(modelMessage));
  }
  throw tooManySteps(most);
}

/** No API says how much its model takes, so a task learns that from a refusal. */
async function* fittedStep(request: StepRequest, history: History | undefined): AsyncGenerator<StepPart> {
  history?.fit();
  for (;;) {
    try {
      return yield* streamStep(request);
    } catch (error) {
      if (!(error instanceof BrainFailure && error.details.isTooLong && history?.tighten())) throw error;
    }
  }
}
