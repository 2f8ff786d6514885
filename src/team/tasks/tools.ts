import { resolve } from 'node:path';
import type { BrainTool } from '../../brains/brain.ts';
import { messageOf } from '../../engine/errors.ts';
import type { Conceal } from '../turns/toolbox.ts';
import type { Journal } from './journal.ts';

const PLACEHOLDER = '{{secret:';

const AS_TYPED =
  '[Crewfold: this call named a secret. The tool got {{secret:name}} as it stands, and no value.]';

/**
 * No secret comes out of them, and what they return is logged. What the model writes goes in as it is: that stays
 * outside the team's folder, and a password in a test must not turn into a placeholder.
 */
export function guardedTools(
  tools: BrainTool[],
  folder: string,
  conceal: Conceal,
  journal: Journal,
): BrainTool[] {
  /** The files that the model has seen with names in place of their secrets. */
  const masked = new Set<string>();
  const run = async (tool: BrainTool, input: unknown) => {
    const { path = '', content = '' } = Object(input) as { path?: string; content?: string };
    if (tool.name === 'write' && content.includes(PLACEHOLDER) && masked.has(resolve(folder, path)))
      throw new Error(
        `That would replace the secrets in ${path} with their names. Use edit on its other lines.`,
      );
    const raw = await tool.run(input);
    const result = await conceal(raw);
    if (tool.name === 'read' && result !== raw) masked.add(resolve(folder, path));
    return JSON.stringify(input)?.includes(PLACEHOLDER) ? `${result}\n${AS_TYPED}` : result;
  };
  return tools.map((tool) => ({
    ...tool,
    async run(input) {
      try {
        const result = await run(tool, input);
        await journal.add('result', result, tool.name);
        return result;
      } catch (error) {
        await journal.add('error', messageOf(error), tool.name);
        throw new Error(await conceal(messageOf(error)));
      }
    },
  }));
}
