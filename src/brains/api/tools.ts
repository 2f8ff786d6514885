import { jsonSchema, type ToolResultPart, type ToolSet } from 'ai';
import { z } from 'zod';
import { messageOf } from '../../engine/errors.ts';
import type { BrainTool } from '../brain.ts';
import type { BrainKind } from '../settings.ts';
import { wellFormed } from './dialog.ts';

export interface ToolCall {
  toolCallId: string;
  toolName: string;
  input: unknown;
  /** Set by the SDK when the tool is unknown or the arguments are not JSON. */
  invalid?: boolean;
}

/** The SDK gets no way to run a tool: it would run them all at once, and before the stream has ended. */
export function describeTools(tools: BrainTool[], kind: BrainKind): ToolSet {
  return Object.fromEntries(
    tools.map(({ name, description, input }) => {
      const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
      const inputSchema = jsonSchema(schema as Parameters<typeof jsonSchema>[0]);
      // Left to itself, the Responses API is strict, which turns optional arguments into required ones.
      return [name, { description, inputSchema, ...(kind === 'openai' && { strict: false }) }];
    }),
  );
}

/** Never throws: whatever goes wrong is the model's to read and correct. */
export async function runTool(tools: BrainTool[], call: ToolCall): Promise<ToolResultPart> {
  const result = (type: 'text' | 'error-text', text: string): ToolResultPart => ({
    type: 'tool-result',
    toolCallId: call.toolCallId,
    toolName: call.toolName,
    output: { type, value: text.trim() ? wellFormed(text) : '(no output)' },
  });
  // Only the Messages format has a flag for errors, so the text says it too.
  const error = (text: string) => result('error-text', `Error: ${text}`);

  const tool = tools.find(({ name }) => name === call.toolName);
  if (!tool) {
    const names = tools.map(({ name }) => name).join(', ') || 'none';
    return error(`there is no tool named ${call.toolName}. The tools are: ${names}.`);
  }
  if (call.invalid) return error(`the arguments for ${tool.name} are not valid JSON.`);
  try {
    const parsed = await tool.input.safeParseAsync(call.input);
    if (!parsed.success) return error(`wrong arguments for ${tool.name}.\n${z.prettifyError(parsed.error)}`);
    return result('text', await tool.run(parsed.data));
  } catch (thrown) {
    return error(messageOf(thrown));
  }
}
