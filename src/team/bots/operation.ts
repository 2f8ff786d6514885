import { z } from 'zod';
import { type Author, type Draft, USER } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { oneLine } from '../../engine/history/message.ts';
import type { Agent } from '../agents/agent.ts';
import { tryToCommit } from '../inbox/note-file.ts';
import { settingsOf } from '../settings/lists.ts';
import { SETTINGS_PATH } from '../settings/settings.ts';
import type { Team } from '../team.ts';

/** One change in the making. The views show the folder as it was before it. */
export interface Work {
  readonly team: Team;
  readonly draft: Draft;
  /** The conversation in which an agent asked for it. */
  readonly conversation?: string | undefined;
}

/** What it takes for an agent to have an operation done. `main` and `card` are for the main bot alone. */
export type Clearance = 'self' | 'main' | 'card';

/** A change to the team. The API, the commands, the agents' tools and a card's yes are doors onto these. */
export interface Operation<Input extends z.ZodObject = z.ZodObject> {
  /** Its route, and its name on a card. */
  readonly name: string;
  readonly summary: string;
  readonly input: Input;
  /** A replica cannot do it safely, since the host's turns may be writing the same files. */
  readonly onHost?: boolean;
  /** Everyday work, such as setting a reminder. It needs no card just because the user did not start the turn. */
  readonly isRoutine?: boolean;
  /** The subject of its commit, and the title of its card. */
  title(input: z.output<Input>): string;
  /** Throws if this agent may not even ask. */
  clearance(team: Team, asker: Agent, input: z.output<Input>): Clearance;
  /** What must still be the same when a card for it gets its yes. */
  basis?(team: Team, input: z.output<Input>): unknown;
  /** Returns the id of what it changed. */
  apply(work: Work, input: z.output<Input>): Promise<string>;
}

export const defineOperation = <Input extends z.ZodObject>(operation: Operation<Input>) => operation;

export const AgentId = z
  .string('say which agent')
  .trim()
  .min(1, 'say which agent')
  .max(200)
  .describe("An agent's id.");

/** Takes in the last save of the settings, by which every operation decides. */
export async function requireTeam({ team, draft }: Work): Promise<void> {
  if (!(await draft.read(SETTINGS_PATH)))
    throw new CrewfoldError('failed', 'no-team', 'This folder has no team yet. Run `crewfold init`.');
  if (!settingsOf(team) || team.views.diagnostics('settings').some(({ severity }) => severity === 'error'))
    throw new CrewfoldError(
      'failed',
      'unreadable-file',
      `Fix ${SETTINGS_PATH} first; \`crewfold check\` says how.`,
    );
}

/** Makes one change for the user, as a commit of its own. `commit` is null if nothing changed, and on a replica. */
export async function asOneCommit<T extends object>(
  team: Team,
  summary: string,
  change: (draft: Draft) => Promise<T>,
  author: Author = USER,
): Promise<T & { commit: string | null }> {
  const { history } = team;
  const tip = history?.head().tip;
  const result = await team.queue.change({ author, summary }, change);
  await tryToCommit(team);
  const log = history && history.head().tip !== tip ? await history.log({ limit: 50 }) : [];
  const latest = log.find((entry) => entry.commit === tip || entry.summary === oneLine(summary));
  return { ...result, commit: latest && latest.commit !== tip ? latest.commit : null };
}

export const operate = (team: Team, operation: Operation, input: Record<string, unknown>) =>
  asOneCommit(team, operation.title(input), async (draft) => {
    await requireTeam({ team, draft });
    return { id: await operation.apply({ team, draft }, input) };
  });
