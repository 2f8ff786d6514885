import type { FileHandle } from 'node:fs/promises';
import { z } from 'zod';
import type { BrainTool } from '../../brains/brain.ts';
import { messageOf } from '../../engine/errors.ts';
import { MAX_TEXT_BYTES } from '../../engine/limits.ts';
import { inTime, TooSlowError } from '../in-time.ts';
import { entryAt } from '../paths.ts';
import { workTool } from '../tool.ts';
import type { Bounds } from './bounds.ts';
import { Listing } from './listing.ts';
import { FolderPath } from './reading.ts';
import { linesOf, withTextFile } from './text-file.ts';
import { filesBelow } from './walk.ts';

const SKIPS = 'Skips .git, node_modules and what .gitignore names, unless `path` is in them.';
const Glob = z.string().min(1).max(1000).describe('A glob, such as `*.ts` or `src/**/*.json`.');

export const searchingTools = (bounds: Bounds, signal: AbortSignal): BrainTool[] => [
  workTool({
    name: 'find',
    description: `Find files by name, at any depth. ${SKIPS}`,
    onlyReads: true,
    input: z.object({ pattern: Glob, path: FolderPath, limit: z.int().min(1).default(500) }),
    async run({ pattern, path, limit }) {
      const listing = new Listing(limit);
      for await (const file of filesBelow(bounds, bounds.locate(path), pattern, signal))
        if (!listing.add(bounds.shown(file))) break;
      return listing.text('No file matches.', 'There are more. Narrow the pattern or the path.');
    },
  }),
  workTool({
    name: 'grep',
    description: `Search text files, and show each match as path:line:text. ${SKIPS}`,
    onlyReads: true,
    input: z.object({
      pattern: z.string().min(1).describe('A JavaScript regular expression, tried on each line.'),
      path: z.string().default('.').describe('A file or a folder. By default the working folder.'),
      glob: Glob.optional(),
      ignoreCase: z.boolean().optional(),
      literal: z.boolean().optional().describe('The pattern is plain text.'),
      context: z.int().min(0).max(50).default(0).describe('Lines to show before and after each match.'),
      limit: z.int().min(1).default(200).describe('The most lines to show.'),
    }),
    async run({ path, glob = '**', context, limit, ...asked }) {
      const [start, listing] = [bounds.locate(path), new Listing(limit)];
      const search = { pattern: expressionOf(asked), context, listing, signal };
      const isFolder = entryAt(start)?.isDirectory();
      for await (const file of isFolder ? filesBelow(bounds, start, glob, signal) : [start]) {
        await withTextFile(bounds, file, (open) => grep(open, bounds.shown(file), search)).catch((error) => {
          if (!isFolder || signal.aborted || error instanceof TooSlowError) throw error;
        });
        if (listing.isCut) break;
      }
      return listing.text('Nothing matches.', 'There are more. Narrow the pattern, the path or the glob.');
    },
  }),
];

function expressionOf(asked: { pattern: string; literal?: boolean; ignoreCase?: boolean }): RegExp {
  const source = asked.literal ? asked.pattern.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') : asked.pattern;
  // Unicode mode refuses needless escapes such as `\-`, so it is used only for what needs it.
  const flags = (asked.ignoreCase ? 'i' : '') + (/\\[pPu]\{/.test(source) ? 'u' : '');
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw new Error(`${messageOf(error)}. Set \`literal\` to search for plain text.`);
  }
}

interface Search {
  pattern: RegExp;
  context: number;
  listing: Listing;
  signal: AbortSignal;
}

async function grep(file: FileHandle, name: string, search: Search): Promise<void> {
  const { pattern, context, listing, signal } = search;
  const before: string[] = [];
  let [number, shownUpTo] = [0, 0];
  for await (const lines of linesOf(file, MAX_TEXT_BYTES)) {
    signal.throwIfAborted();
    const matches = lines.length > 0 ? inTime(() => lines.map((line) => pattern.test(line))) : [];
    for (const [at, line] of lines.entries()) {
      number++;
      if (matches[at]) {
        for (const shown of [...before.splice(0), `${name}:${number}:${line}`]) listing.add(shown);
        shownUpTo = number + context;
      } else if (number <= shownUpTo) listing.add(`${name}-${number}-${line}`);
      else if (context > 0 && before.push(`${name}-${number}-${line}`) > context) before.shift();
      if (listing.isCut) return;
    }
  }
}
