import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { textOf } from '../../engine/files/content.ts';
import { checkedPath, pathIn } from '../../engine/files/paths.ts';
import { isAttachment } from '../conversations/attachments.ts';
import { defineTool } from './tool.ts';

/** How much of a file a model is shown at once. */
export const READ_CHARACTERS = 100_000;
const LISTED_NAMES = 500;
const EXCERPT_CHARACTERS = 240;

/** Models often write `./a`, `a/` or `.`. */
export const tidyPath = (path: string): string => path.replace(/^(\.(\/|$))+/, '').replace(/(?<=.)\/$/, '');

/** An attachment, what a task has left, or a record with something that came from outside. */
const isOutside = (path: string, text: string) =>
  isAttachment(path) ||
  /^tasks\/[^/]+\/(result|events)/.test(path) ||
  (/^(conversations|outbox|inbox|channels)\//.test(path) && /"outside":true|^outside: true/m.test(text));

export const readFile = defineTool({
  name: 'read_file',
  onlyReads: true,
  aliases: ['read'],
  description: "Read a text file in the team's folder.",
  input: z.object({
    path: z.string().describe("From the top of the team's folder, such as bots/AGENTS.md."),
    offset: z.int().min(0).optional().describe('The character to start from, in a long file.'),
  }),
  async run(input, { team, bases, readsOutside, conceal }) {
    const path = tidyPath(input.path);
    const content = await team.queue.read(path);
    if (!content)
      throw new CrewfoldError(
        'not-found',
        'no-file',
        team.queue.refusal(path) ?? `There is no file ${path}.`,
      );
    const written = textOf(content.bytes);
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
  async run(input, { team }) {
    const folder = tidyPath(input.path === '/' ? '' : (input.path ?? ''));
    await team.settle();
    const paths = team.queue.pathsWithin(folder && checkedPath(folder));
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
  async run({ query }, { team, readsOutside, conceal }) {
    await team.settle();
    const paths = team.views.search(query, { limit: 10 }).map(({ path }) => path);
    const contents = await team.queue.contents(paths);
    const found = paths.map(async (path, index) => {
      const content = contents[index];
      const text = (content && textOf(content.bytes)) ?? '';
      if (isOutside(path, text)) readsOutside();
      return `${path}\n  ${excerpt(await conceal(text), query)}`;
    });
    return (await Promise.all(found)).join('\n') || 'Nothing matches.';
  },
});

function excerpt(text: string, query: string): string {
  const lower = text.toLowerCase();
  const words = query
    .toLowerCase()
    .split(/\s+/)
    .sort((a, b) => b.length - a.length);
  const hit = words.map((word) => lower.indexOf(word)).find((at) => at >= 0) ?? 0;
  const start = Math.max(0, hit - EXCERPT_CHARACTERS / 3);
  return text
    .slice(start, start + EXCERPT_CHARACTERS)
    .replace(/\s+/g, ' ')
    .toWellFormed();
}
