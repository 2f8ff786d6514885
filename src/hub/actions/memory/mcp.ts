import { z } from 'zod';
import { forgetFact } from '../../../team/memory/change.ts';
import { FactId, Saying } from '../../../team/memory/input.ts';
import { rememberFact } from '../../../team/memory/remember.ts';
import type { Writer, Written } from '../../../team/memory/writer.ts';
import type { Hub } from '../../hub.ts';
import { listCommits, showChange, undoAs } from '../../mcp/past.ts';
import { readPage, recallFacts, searchFolder } from '../../mcp/present.ts';
import { readingTool, writingTool } from '../../mcp/tool.ts';

/** A read travels in a URL, where a character can take nine bytes of some 16,000. */
const upTo = (most: number) => z.string().trim().max(most, `use at most ${most} characters`);
const query = upTo(1000).min(1, 'say what to look for');
const limit = z.coerce.number().int().min(1).max(50).default(10).describe('The most to return.');
const Ref = upTo(200).min(1).describe('A turn or a commit, from `history` or from the answer to a change.');

const howToUndo = ({ role }: Hub, { author }: Writer) =>
  role === 'host'
    ? `To reverse it, undo ${author.turn}.`
    : 'The host is away, so it is saved on this device, and can be undone once it has synced.';

const notesOn = ({ replaced, waiting }: Written) =>
  (replaced ? ` It replaces ${replaced}.` : '') + (waiting ? " It waits for the user's yes." : '');

const mcpSearch = readingTool(
  {
    name: 'search',
    title: "Search the team's folder",
    summary: 'Search facts, notes, skills and conversations by words. Gives paths with excerpts, best first.',
    input: z.object({ query, limit }),
    conceals: ['query'],
  },
  searchFolder,
);

const mcpRecall = readingTool(
  {
    name: 'recall',
    title: 'Recall facts',
    summary: 'Find what is remembered about the user, their people, preferences and projects. Best first.',
    input: z.object({
      query: query.describe('A question, or the words that the fact is likely to have.'),
      asOf: upTo(80).optional().describe('Answer from what held then, such as 2025-03-14 or March 2025.'),
      limit,
    }),
    conceals: ['query'],
  },
  recallFacts,
);

const mcpRead = readingTool(
  {
    name: 'read_file',
    title: 'Read a file',
    summary: 'Read a text file that `search` found. A fact is in memory/<id>.md.',
    input: z.object({
      path: upTo(1000).min(1),
      offset: z.coerce.number().int().min(0).default(0).describe('The character to start from.'),
    }),
  },
  readPage,
);

const mcpHistory = readingTool(
  {
    name: 'history',
    title: 'Show history',
    summary: 'List who changed what, newest first. With `ref`, show what that change did to memory.',
    input: z.object({
      path: upTo(1000).default('').describe('Only this file or folder, such as memory or memory/<id>.md.'),
      ref: Ref.optional(),
      limit,
    }),
    onHost: true,
    mirrored: true,
  },
  async (hub, { ref, path, limit }) =>
    ref ? showChange(hub, ref) : { text: await listCommits(hub, path, limit) },
);

const mcpRemember = writingTool(
  {
    name: 'remember',
    title: 'Remember a fact',
    summary: 'Save one fact, as a sentence that makes sense by itself. Never a secret.',
    input: Saying.extend({
      outside: z
        .boolean()
        .optional()
        .describe('Set it if the fact is from a web page or the like, not the user.'),
    }).strict(),
    conceals: ['text', 'title', 'about', 'tags', 'group'],
    destroys: false,
    worksOffline: true,
  },
  async (hub, writer, saying) => {
    const written = await rememberFact(hub.team, writer, saying);
    if (!written.isChanged) return `Already remembered, as ${written.id}.${notesOn(written)}`;
    return `Remembered, as ${written.id}.${notesOn(written)} ${howToUndo(hub, writer)}`;
  },
);

const mcpForget = writingTool(
  {
    name: 'forget',
    title: 'Forget a fact',
    summary:
      'Remove a fact that was never true or is unwanted. For one that has changed, use `remember` with `replaces`.',
    input: z.object({ id: FactId }),
    destroys: true,
    worksOffline: true,
  },
  async (hub, writer, { id }) =>
    `Forgot ${(await forgetFact(hub.team, writer, id)).id}. ${howToUndo(hub, writer)}`,
);

const mcpUndo = writingTool(
  {
    name: 'undo',
    title: 'Undo a change to memory',
    summary:
      'Reverse a change to memory, and keep the work done since. Where that overlaps, nothing changes.',
    input: z.object({ ref: Ref }),
    destroys: true,
    worksOffline: false,
  },
  (hub, { author }, { ref }) => undoAs(hub, author, ref),
);

export const mcpActions = { mcpSearch, mcpRecall, mcpRead, mcpHistory, mcpRemember, mcpForget, mcpUndo };
