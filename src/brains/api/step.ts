import {
  APICallError,
  type AssistantModelMessage,
  InvalidResponseDataError,
  JSONParseError,
  type LanguageModelUsage,
  type ModelMessage,
  NoOutputGeneratedError,
  streamText,
  type ToolSet,
  TypeValidationError,
} from 'ai';
import type { Connection } from '../connection.ts';
import { BrainFailure, declined, outputLimit } from '../failure.ts';
import { Exchange } from './exchange.ts';
import { CACHED, effortOptions, loadModel } from './providers.ts';
import { explainRefusal } from './refusal.ts';
import type { ToolCall } from './tools.ts';

export interface StepRequest {
  connection: Connection;
  model: string;
  effort: string | undefined;
  system: string | undefined;
  messages: ModelMessage[];
  tools: ToolSet;
  signal: AbortSignal;
}

export type StepPart =
  | { type: 'text'; text: string }
  /** Comes last, and only after a whole reply, so a call that was cut off is never handed out. */
  | { type: 'end'; calls: ToolCall[]; messages: ModelMessage[]; usage: LanguageModelUsage; model: string };

/** One request and its streamed reply. However it ends, the connection is closed. */
export async function* streamStep(request: StepRequest): AsyncGenerator<StepPart> {
  const { connection, model, effort, system, messages, tools, signal } = request;
  signal.throwIfAborted();
  const exchange = new Exchange(connection, model);
  const close = () => exchange.close();
  signal.addEventListener('abort', close);
  // Facts stand beside the newest message for one turn only, so the next turn's cache hit must end before it.
  const settled = messages.findLastIndex(({ role }) => role === 'user') - 1;
  try {
    const result = streamText({
      model: await loadModel(connection, model, exchange.fetch),
      system: system === undefined ? undefined : { role: 'system', content: system, ...CACHED },
      messages: messages.map((message, at) =>
        at === messages.length - 1 || at === settled ? { ...message, ...CACHED } : message,
      ),
      providerOptions: effort === undefined ? undefined : effortOptions(effort),
      tools,
      maxRetries: 0,
      // Errors arrive as parts below; the default handler would print them too.
      onError: () => {},
    });
    const calls: ToolCall[] = [];
    for await (const part of result.fullStream) {
      signal.throwIfAborted();
      if (part.type === 'text-delta') yield { type: 'text', text: part.text };
      else if (part.type === 'tool-call') calls.push(part);
      else if (part.type === 'error') throw part.error;
    }
    const last = await Promise.resolve(result.steps).then(
      (steps) => steps.at(-1),
      () => undefined,
    );
    if (exchange.failure) throw exchange.failure;
    // With no finish event the SDK reports `other`, and has no reason from the server to show for it.
    if (!last || (last.finishReason === 'other' && !last.rawFinishReason)) throw exchange.cutOff();
    const failure = unfinished(last.finishReason, last.rawFinishReason);
    if (failure) throw failure;
    const own = last.response.messages.filter((message) => message.role === 'assistant');
    yield {
      type: 'end',
      calls,
      messages: own.map(withoutBlankText),
      usage: last.usage,
      model: last.response.modelId,
    };
  } catch (error) {
    throw explain(error, exchange, request);
  } finally {
    signal.removeEventListener('abort', close);
    close();
  }
}

function unfinished(reason: string, raw: string | undefined): BrainFailure | undefined {
  if (reason === 'length') return outputLimit();
  if (reason === 'content-filter') return declined();
  // DeepSeek and OpenRouter report a failure in mid-reply as a finish reason.
  if (reason === 'error' || raw === 'error' || raw === 'insufficient_system_resource') {
    return new BrainFailure('brain-server-error', 'was stopped by its server in mid-reply. Try again later.');
  }
  return undefined;
}

function explain(error: unknown, exchange: Exchange, { connection, model }: StepRequest): unknown {
  if (exchange.failure) return exchange.failure;
  if (exchange.isRubbish || isUnreadableEvent(error)) return exchange.badStream();
  if (NoOutputGeneratedError.isInstance(error)) return exchange.cutOff();
  if (InvalidResponseDataError.isInstance(error)) {
    return /finish reason/.test(error.message) ? exchange.cutOff() : exchange.badStream();
  }
  // What is left of the server's doing is an error event inside a stream that began well.
  if (APICallError.isInstance(error)) {
    return explainRefusal({ body: errorEventOf(error) }, connection, model);
  }
  return error instanceof Error ? error : explainRefusal({ body: error }, connection, model);
}

function isUnreadableEvent(error: unknown): boolean {
  // The Anthropic provider wraps an error in the first event, and keeps only its serialised form.
  if (APICallError.isInstance(error)) {
    return /"name":"AI_(JSONParse|TypeValidation)Error"/.test(error.responseBody ?? '');
  }
  return JSONParseError.isInstance(error) || TypeValidationError.isInstance(error);
}

function errorEventOf(error: APICallError): unknown {
  try {
    return JSON.parse(error.responseBody ?? '');
  } catch {
    return error.message;
  }
}

/** Models write blank text before a tool call, and the Messages API refuses to be sent it back. */
function withoutBlankText(message: AssistantModelMessage): AssistantModelMessage {
  if (typeof message.content === 'string') return message;
  return { ...message, content: message.content.filter((part) => part.type !== 'text' || part.text.trim()) };
}
