import { z } from 'zod';
import type { BrainTool } from '../../brains/brain.ts';
import { inMebibytes, MAX_TEXT_BYTES } from '../../engine/limits.ts';
import type { GitGuard } from '../git/guard.ts';
import { workTool } from '../tool.ts';
import type { Bounds } from './bounds.ts';
import { FilePath } from './reading.ts';
import { replaced } from './replace.ts';
import { readText, writeText } from './text-file.ts';

export function writingTools(bounds: Bounds, guard: GitGuard): BrainTool[] {
  const write = async (given: string, text: string) => {
    const path = bounds.locate(given);
    if (Buffer.byteLength(text) > MAX_TEXT_BYTES)
      throw new Error(`${given} would be larger than ${inMebibytes(MAX_TEXT_BYTES)}.`);
    if (await guard.forbids(path))
      throw new Error(`${given} is one of git's own files, hooks or settings, which a task does not write.`);
    await writeText(bounds, path, text);
    return bounds.shown(path);
  };
  return [
    workTool({
      name: 'write',
      description: 'Write a whole file, and make the folders above it.',
      input: z.object({ path: FilePath, content: z.string() }),
      run: async ({ path, content }) =>
        `Wrote ${Buffer.byteLength(content)} bytes to ${await write(path, content)}.`,
    }),
    workTool({
      name: 'edit',
      description: 'Replace exact text in a file. Its line ends are kept.',
      input: z.object({
        path: FilePath,
        old_string: z.string().min(1).describe('It must occur once, unless `replace_all` is set.'),
        new_string: z.string(),
        replace_all: z.boolean().optional(),
      }),
      async run({ path, old_string, new_string, replace_all }) {
        const { text, mark } = await readText(bounds, path);
        const { result, count } = replaced(text, old_string, new_string);
        if (count === 0) throw new Error(`old_string is not in ${path}. Read the file, and copy it exactly.`);
        if (count > 1 && !replace_all)
          throw new Error(`old_string is in ${path} ${count} times. Give more of it, or set replace_all.`);
        return `Replaced ${count === 1 ? 'it' : `all ${count}`} in ${await write(path, mark + result)}.`;
      },
    }),
  ];
}
