import { jsonSchema, type ToolResultPart, type ToolSet } from 'ai';
import type { BrainEvent, BrainRequest, BrainTool } from '../brain.ts';
import type { ApiKind } from '../settings.ts';
import { runCall, schemaOf } from '../tools.ts';

export interface ToolCall {
  toolCallId: string;
  toolName: string;
  input: unknown;
  /** Set by the SDK when the tool is unknown or the arguments are not JSON. */
  invalid?: boolean;
}

/** The SDK gets no way to run a tool: it would run them all at once, and before the stream has ended. */
export function describeTools(tools: BrainTool[], kind: ApiKind): ToolSet {
  return Object.fromEntries(
    tools.map((tool) => {
      const inputSchema = jsonSchema(schemaOf(tool));
      // Left to itself, the Responses API is strict, which turns optional arguments into required ones.
      return [
        tool.name,
        { description: tool.description, inputSchema, ...(kind === 'openai' && { strict: false }) },
      ];
    }),
  );
}

export async function* runCalls(
  calls: ToolCall[],
  request: BrainRequest,
): AsyncGenerator<BrainEvent, ToolResultPart[]> {
  const results: ToolResultPart[] = [];
  for (const { toolCallId, toolName, input, invalid } of calls) {
    const { text, isError } = yield* runCall({ name: toolName, input, invalid }, request);
    const output = { type: isError ? 'error-text' : 'text', value: text } as const;
    results.push({ type: 'tool-result', toolCallId, toolName, output });
  }
  return results;
}
