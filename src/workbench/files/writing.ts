import { z } from 'zod';
import type { BrainTool } from '../../brains/brain.ts';
import { inMebibytes, MAX_TEXT_BYTES } from '../../engine/limits.ts';
import type { GitGuard } from '../git/guard.ts';
import { workTool } from '../tool.ts';
import type { Bounds } from './bounds.ts';
import { FilePath } from './reading.ts';
import { replaced } from './replace.ts';
import { Seen } from './seen.ts';
import { readText, writeText } from './text-file.ts';

/** What a model is shown in place of a secret. */
export const PLACEHOLDER = /\{\{secret:[^{}\s]+\}\}/g;
export const HIDDEN = 'stands for a value that is hidden from you';

function noteOn(text: string): string {
  const [name] = text.match(PLACEHOLDER) ?? [];
  return name ? ` The file has ${name} as it stands, not the secret's value.` : '';
}

export function writingTools(bounds: Bounds, seen: Seen, guard: GitGuard): BrainTool[] {
  const write = async (given: string, text: string, basis = seen) => {
    const path = bounds.locate(given);
    if (Buffer.byteLength(text) > MAX_TEXT_BYTES)
      throw new Error(`${given} would be larger than ${inMebibytes(MAX_TEXT_BYTES)}.`);
    if (await guard.forbids(path))
      throw new Error(`${given} is one of git's own files, hooks or settings, which a task does not write.`);
    let wasKnown = false;
    await writeText(bounds, path, text, () => {
      basis.require(path, given);
      wasKnown = seen.knows(path);
    });
    // An edit shows the model nothing of what else has changed.
    if (wasKnown) seen.note(path);
    return bounds.shown(path);
  };
  return [
    workTool({
      name: 'write',
      description: 'Write a whole file, and make the folders above it. Read one that exists first.',
      input: z.object({ path: FilePath, content: z.string() }),
      async run({ path, content }) {
        const names = content.match(PLACEHOLDER) ?? [];
        const old = names.length > 0 ? await readText(bounds, path).catch(() => undefined) : undefined;
        const lost = old && names.find((name) => !old.text.includes(name));
        if (lost) throw new Error(`${lost} ${HIDDEN}, which would be lost. Use edit on the text around it.`);
        return `Wrote ${Buffer.byteLength(content)} bytes to ${await write(path, content)}.${noteOn(content)}`;
      },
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
        const basis = new Seen();
        basis.note(bounds.locate(path));
        const { text, mark } = await readText(bounds, path);
        const { result, count } = replaced(text, old_string, new_string);
        const hidden = count === 0 && old_string.match(PLACEHOLDER)?.[0];
        if (hidden) throw new Error(`${hidden} ${HIDDEN}. Leave it out of old_string.`);
        if (count === 0) throw new Error(`old_string is not in ${path}. Read the file, and copy it exactly.`);
        if (count > 1 && !replace_all)
          throw new Error(`old_string is in ${path} ${count} times. Give more of it, or set replace_all.`);
        return `Replaced ${count === 1 ? 'it' : `all ${count}`} in ${await write(path, mark + result, basis)}.${noteOn(new_string)}`;
      },
    }),
  ];
}
