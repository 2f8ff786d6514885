import type { z } from 'zod';
import type { BrainTool } from '../brains/brain.ts';

/** The most that one result shows a model. */
export const MOST_CHARACTERS = 40_000;

export const workTool = <Input extends z.ZodType>(
  tool: Omit<BrainTool, 'input' | 'run'> & { input: Input; run(input: z.output<Input>): Promise<string> },
): BrainTool => tool;

/** Ends at a line or a word where it can, since the part of a secret would not be recognised. */
export function shortened(text: string, most: number): string {
  if (text.length <= most) return text;
  const start = text.slice(0, most + 1);
  const end = [start.lastIndexOf('\n'), start.lastIndexOf(' ')].find((at) => at > most / 2);
  return text.slice(0, end ?? most);
}
