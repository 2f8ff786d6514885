import { z } from 'zod';
import type { BrainTool } from '../brain.ts';

const More = z.object({ part: z.int().describe('The number given at the end of the part before.') });

/**
 * Some CLIs cut a long result and save it to a file, which the model has no tool to read. So such a result is
 * handed over in parts of at most `bytes`, through one more tool.
 */
export function inPages(tools: BrainTool[], bytes: number | undefined): BrainTool[] {
  if (!bytes || tools.length === 0) return tools;
  const rests: string[] = [];
  const page = (text: string) => {
    const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes));
    if (read === text.length) return text;
    return `${text.slice(0, read)}\n[The result goes on. Call read_more with part ${rests.push(text.slice(read))}.]`;
  };
  const readMore: BrainTool = {
    name: 'read_more',
    description: "Read the next part of another tool's long result.",
    input: More,
    async run(input) {
      const rest = rests[More.parse(input).part - 1];
      if (rest === undefined) throw new Error('there is no such part.');
      return rest;
    },
  };
  return [...tools, readMore].map((tool) => ({ ...tool, run: async (input) => page(await tool.run(input)) }));
}
