import { z } from 'zod';
import { messageOf } from '../engine/errors.ts';
import type { BrainEvent, BrainRequest, BrainTool } from './brain.ts';

export interface ToolResult {
  text: string;
  isError: boolean;
}

export interface Call {
  name: string;
  input: unknown;
  /** The arguments were not JSON. */
  invalid?: boolean | undefined;
}

export function schemaOf(tool: BrainTool): Record<string, unknown> {
  const { $schema: _, ...schema } = z.toJSONSchema(tool.input, { io: 'input', unrepresentable: 'any' });
  return schema;
}

/** Announces a call and runs it. Only an abort throws: whatever else goes wrong is the model's to correct. */
export async function* runCall(
  call: Call,
  { tools, signal }: BrainRequest,
): AsyncGenerator<BrainEvent, ToolResult> {
  signal.throwIfAborted();
  yield { type: 'tool', name: call.name, input: call.input };
  // The reader may have aborted on seeing the event.
  signal.throwIfAborted();
  try {
    return { text: shown(await runTool(tools, call)), isError: false };
  } catch (error) {
    // Not every format has a flag for errors, so the text says it too.
    return { text: shown(`Error: ${messageOf(error)}`), isError: true };
  }
}

export async function runTool(tools: BrainTool[], call: Call): Promise<string> {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) {
    const names = tools.map(({ name }) => name).join(', ') || 'none';
    throw new Error(`there is no tool named ${call.name}. The tools are: ${names}.`);
  }
  if (call.invalid) throw new Error(`the arguments for ${tool.name} are not valid JSON.`);
  const parsed = await tool.input.safeParseAsync(call.input);
  if (!parsed.success) throw new Error(`wrong arguments for ${tool.name}.\n${z.prettifyError(parsed.error)}`);
  return tool.run(parsed.data);
}

const shown = (text: string) => (text.trim() ? text.toWellFormed() : '(no output)');
