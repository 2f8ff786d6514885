import { z } from 'zod';
import type { Draft } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import type { LogEntry, LogQuery, Undone } from '../../engine/history/history.ts';
import { conversationOf } from '../../team/conversations/address.ts';
import { addToDialog } from '../../team/conversations/dialog.ts';
import { isReport } from '../../team/conversations/ids.ts';
import type { Hub } from '../hub.ts';
import { defineAction } from './action.ts';
import { FolderPath, Limit } from './files.ts';

const Ref = z.string().describe('A turn, a commit, or `last` for the latest turn.');
const When = z.string().describe('A commit, a turn or a date.');

const Commits = z.array(
  z.object({
    commit: z.string(),
    author: z.string().describe("`user`, an agent's id, or `mcp:<client>`."),
    turn: z.string().nullable(),
    paths: z.array(z.string()),
    date: z.string(),
    summary: z.string(),
  }),
);

const Diffs = z.array(
  z.object({
    path: z.string(),
    status: z.enum(['added', 'changed', 'removed']),
    binary: z.boolean(),
    patch: z.string().describe('A unified diff.'),
  }),
);

/** A history that is empty because git's folder is in trouble is not shown as having no commits. */
export async function logOf({ history }: Hub, query: LogQuery): Promise<LogEntry[]> {
  const entries = await history.log(query);
  const trouble =
    entries.length === 0 && (await history.log({ limit: 1 })).length === 0 && history.pauseReason();
  if (trouble) throw new CrewfoldError('unavailable', 'history-paused', trouble);
  return entries;
}

async function resolved(hub: Hub, ref: string): Promise<string> {
  // A round of a task, `<id>#<n>`, commits only its own record.
  const isTurn = ({ turn }: { turn?: string | null | undefined }) => turn && !isReport(turn);
  const turn = ref === 'last' ? (await logOf(hub, {})).find(isTurn)?.turn : ref;
  if (turn || turn === '') return turn;
  throw new CrewfoldError('not-found', 'no-turn', 'There has been no turn yet.');
}

/** The agent whose turn it was hears of it in that conversation. */
export async function tellOfUndo(hub: Hub, draft: Draft, { turn, author, paths }: Undone, by: string) {
  if (!turn || paths.length === 0) return;
  const where = (await hub.runs.all()).find((run) => run.turn === turn)?.conversation ?? author;
  if (!conversationOf(hub.team, where)) return;
  const text = `${by} undid what turn ${turn} did to ${paths.join(', ')}.`;
  await addToDialog(hub.team, draft, where, { role: 'note', turn, text });
}

export const history = defineAction({
  method: 'GET',
  route: 'history',
  summary: 'List commits, newest first.',
  onHost: true,
  mirrored: true,
  input: z.object({ path: FolderPath.optional(), turn: z.string().optional(), limit: Limit }),
  output: Commits,
  run: (hub, query) => logOf(hub, query),
});

export const show = defineAction({
  method: 'GET',
  route: 'show',
  summary: 'Show what a turn or a commit changed.',
  onHost: true,
  mirrored: true,
  input: z.object({ ref: Ref }),
  output: z.object({ commits: Commits, files: Diffs }),
  run: async (hub, { ref }) => hub.history.show(await resolved(hub, ref)),
});

export const diff = defineAction({
  method: 'GET',
  route: 'diff',
  summary: "Compare two moments. By default, the last commit and today's files.",
  onHost: true,
  mirrored: true,
  input: z.object({ path: FolderPath.optional(), from: When.optional(), to: When.optional() }),
  output: Diffs,
  run: (hub, query) => hub.history.diff(query),
});

export const undo = defineAction({
  method: 'POST',
  route: 'undo',
  summary: "Reverse a turn or a commit on today's files, whole or not at all.",
  onHost: true,
  input: z.strictObject({ ref: Ref, dryRun: z.boolean().optional() }),
  output: z.object({
    undone: z.string(),
    commit: z.string().nullable(),
    files: Diffs,
    missing: z.array(z.string()).describe('Files that it made, and that are no longer there.'),
  }),
  async run(hub, { ref, dryRun }) {
    hub.requireHost();
    return hub.history.undo(await resolved(hub, ref), {
      dryRun,
      alsoWrite: (draft, undone) => tellOfUndo(hub, draft, undone, 'The user'),
    });
  },
});

export const restore = defineAction({
  method: 'POST',
  route: 'restore',
  summary: 'Put a file or a folder back as it was.',
  onHost: true,
  input: z.strictObject({ path: FolderPath, at: When }),
  output: z.object({ from: z.string(), commit: z.string().nullable(), files: Diffs }),
  run(hub, { path, at }) {
    hub.requireHost();
    return hub.history.restore(path, at);
  },
});
