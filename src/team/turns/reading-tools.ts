import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { textOf } from '../../engine/files/content.ts';
import { checkedPath, pathIn } from '../../engine/files/paths.ts';
import { Screen } from '../memory/privacy/screen.ts';
import { isOutside, searchFor } from './excerpts.ts';
import { defineTool } from './tool.ts';

/** How much of a file a model is shown at once. */
export const READ_CHARACTERS = 100_000;
const LISTED_NAMES = 500;

/** Models often write `./a`, `a/` or `.`. */
export const tidyPath = (path: string): string => path.replace(/^(\.(\/|$))+/, '').replace(/(?<=.)\/$/, '');

export const readFile = defineTool({
  name: 'read_file',
  onlyReads: true,
  aliases: ['read'],
  description: "Read a text file in the team's folder.",
  input: z.object({
    path: z.string().describe("From the top of the team's folder, such as bots/AGENTS.md."),
    offset: z.int().min(0).optional().describe('The character to start from, in a long file.'),
  }),
  async run(input, { team, agent, bases, readsOutside, conceal }) {
    const path = tidyPath(input.path);
    const content = await team.queue.read(path);
    const written = content && textOf(content.bytes);
    if (!content || new Screen(team, { agent: agent.id }).hides(path, written))
      throw new CrewfoldError(
        'not-found',
        'no-file',
        team.queue.refusal(path) ?? `There is no file ${path}.`,
      );
    if (written === undefined)
      throw new CrewfoldError('failed', 'not-text', `${path} is not text, or is too large.`);
    const text = await conceal(written);
    bases.set(path, content);
    if (isOutside(path, text)) readsOutside();
    const end = (input.offset ?? 0) + READ_CHARACTERS;
    const more = end < text.length ? `\n[The file goes on. Read again with offset ${end}.]` : '';
    return (text.slice(input.offset, end).toWellFormed() || '[There is no text here.]') + more;
  },
});

export const listFiles = defineTool({
  name: 'list_files',
  onlyReads: true,
  aliases: ['list', 'ls', 'glob'],
  description: "List the files and folders in one folder of the team's. Folders end with a slash.",
  input: z.object({ path: z.string().optional().describe('Leave it out for the top.') }),
  async run(input, { team, agent }) {
    const folder = tidyPath(input.path === '/' ? '' : (input.path ?? ''));
    await team.settle();
    const screen = new Screen(team, { agent: agent.id });
    const paths = team.queue.pathsWithin(folder && checkedPath(folder)).filter((path) => !screen.hides(path));
    const start = pathIn(folder, '').length;
    const names = [
      ...new Set(paths.map((path) => path.slice(0, path.indexOf('/', start) + 1 || undefined))),
    ].sort();
    const more =
      names.length > LISTED_NAMES ? [`[And ${names.length - LISTED_NAMES} more. Use search.]`] : [];
    return [...names.slice(0, LISTED_NAMES), ...more].join('\n') || `There are no files in ${folder}.`;
  },
});

export const search = defineTool({
  name: 'search',
  onlyReads: true,
  aliases: ['grep'],
  description:
    "Search the team's folder by words: memory, notes, skills and conversations. Best matches first.",
  input: z.object({ query: z.string() }),
  async run({ query }, { team, agent, readsOutside, conceal }) {
    await team.settle();
    const found = await searchFor(team, { agent: agent.id }, { query }, conceal);
    if (found.some(({ outside }) => outside)) readsOutside();
    return found.map(({ path, text }) => `${path}\n  ${text}`).join('\n') || 'Nothing matches.';
  },
});
