import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { z } from 'zod';
import type { BrainTool } from '../../brains/brain.ts';
import { workTool } from '../tool.ts';
import type { Bounds } from './bounds.ts';
import { Listing, LONGEST_LINE } from './listing.ts';
import type { Seen } from './seen.ts';
import { linesOf, withTextFile } from './text-file.ts';

const MOST_LINES = 2000;
const MOST_ENTRIES = 1000;

export const FilePath = z.string().min(1).describe('Relative to the working folder, or absolute.');
export const FolderPath = z.string().default('.').describe('By default the working folder.');

export async function entriesOf(bounds: Bounds, folder: string): Promise<Dirent[]> {
  const entries = await bounds.inFolder(folder, (held) => readdir(held, { withFileTypes: true }));
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

export const readingTools = (bounds: Bounds, seen: Seen, signal: AbortSignal): BrainTool[] => [
  workTool({
    name: 'read',
    description: `Read a text file, up to ${MOST_LINES} lines at a time.`,
    onlyReads: true,
    input: z.object({
      path: FilePath,
      offset: z.int().min(0).optional().describe('The first line to show, counted from 1.'),
      limit: z.int().min(1).optional().describe('How many lines to show.'),
    }),
    run: ({ path, offset, limit = MOST_LINES }) =>
      withTextFile(bounds, bounds.locate(path), async (file) => {
        seen.note(bounds.locate(path));
        const [first, listing] = [offset || 1, new Listing(Math.min(limit, MOST_LINES))];
        let count = 0;
        for await (const lines of linesOf(file, LONGEST_LINE + 1)) {
          signal.throwIfAborted();
          if (!lines.every((line) => ++count < first || listing.add(line))) break;
        }
        if (first > Math.max(count, 1)) throw new Error(`${path} has only ${count} lines.`);
        return listing.text('(The file is empty.)', `The file goes on. Read it with offset ${count}.`);
      }),
  }),
  workTool({
    name: 'ls',
    description: 'List a folder. The name of a folder ends in /, and that of a link in @.',
    onlyReads: true,
    input: z.object({ path: FolderPath }),
    async run({ path }) {
      const [entries, listing] = [await entriesOf(bounds, bounds.locate(path)), new Listing(MOST_ENTRIES)];
      entries.every((it) => listing.add(it.name + (it.isDirectory() ? '/' : it.isSymbolicLink() ? '@' : '')));
      return listing.text(
        '(The folder is empty.)',
        `There are ${entries.length} entries. Use find for others.`,
      );
    },
  }),
];
