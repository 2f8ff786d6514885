import { z } from 'zod';
import type { BrainTool } from '../../../brains/brain.ts';
import { schemaOf } from '../../../brains/tools.ts';
import type { DescribedTools, Sent } from './messages.ts';

export const described = (tools: BrainTool[]): DescribedTools =>
  tools.map((tool) => ({
    name: tool.name,
    description: tool.description,
    schema: schemaOf(tool),
    onlyReads: tool.onlyReads,
  }));

/** They show a model the real schemas, and leave the checking of arguments to the side that has the tools. */
export const standIns = (tools: DescribedTools, call: (sent: Sent<'call'>) => Promise<string>): BrainTool[] =>
  tools.map(({ schema: { id: _, ...schema }, ...tool }) => ({
    ...tool,
    input: z.unknown().meta(schema),
    run: (input) => call({ name: tool.name, input }),
  }));
