import { z } from 'zod';
import { composeMarkdown } from '../../engine/documents/patch.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import type { Agent } from '../agents/agent.ts';
import { definitionOf } from '../agents/definitions.ts';
import { AgentId, type Clearance, defineOperation, type Operation, type Work } from '../bots/operation.ts';
import { patch } from '../bots/patch.ts';
import { existingChannel } from '../channels/posts.ts';
import { canAnswer } from '../conversations/address.ts';
import { shortId, slugOf } from '../names.ts';
import { isSameName } from '../settings/lists.ts';
import type { Team } from '../team.ts';
import { mayUse, WEB_SEARCH } from '../turns/tool.ts';
import { Condition, faultsOf, type Watch, watches } from './watch.ts';
import { wokenBy } from './woken.ts';

export const WatchId = z
  .string('say which watch')
  .trim()
  .min(1, 'say which watch')
  .max(200)
  .describe("A watch's id.");

/** The file of a watch, which may be broken. */
function pathOf({ queue, views }: Team, typed: string): string | undefined {
  const isIts = (path: string) => watches.matches(path) && isSameName(typed, watches.idOf(path));
  return views.collection('watches').get(typed)?.path ?? [...queue.files.keys()].find(isIts);
}

const noWatch = (typed: string) =>
  new CrewfoldError('not-found', 'no-watch', `There is no watch "${typed}". See \`crewfold watch list\`.`);

function findWatch(team: Team, typed: string): Watch | undefined {
  const path = pathOf(team, typed);
  return path ? team.views.collection('watches').get(watches.idOf(path)) : undefined;
}

export function existingWatch(team: Team, typed: string): Watch {
  const [watch, path] = [findWatch(team, typed), pathOf(team, typed)];
  if (watch) return watch;
  if (!path) throw noWatch(typed);
  throw new CrewfoldError('failed', 'unreadable-file', `Fix ${path} first; \`crewfold check\` says how.`);
}

const clearanceFor = (team: Team, asker: Agent, watch?: Pick<Watch, 'agent' | 'channel'>): Clearance =>
  watch && wokenBy(team, watch) === asker.id ? 'self' : 'main';

/** One that is made up has a random end, so that two devices that are apart do not make the same. */
function newId(team: Team, name: string | undefined, prompt: string): string {
  if (name === undefined) return `${slugOf(prompt.split(/\s+/, 3).join(' ')) || 'watch'}-${shortId(4)}`;
  const id = slugOf(name);
  if (id && !pathOf(team, id)) return id;
  const fault = id ? `There is a watch ${id} already.` : 'A name needs a letter or a digit.';
  throw new CrewfoldError(
    id ? 'conflict' : 'usage',
    id ? 'name-taken' : 'bad-input',
    `${fault} Choose another name.`,
  );
}

export const addWatch = defineOperation({
  name: 'watches/add',
  summary: 'Wake an agent when files or a page change, a command succeeds or a webhook is called.',
  input: z.strictObject({
    agent: AgentId,
    prompt: z.string().trim().min(1, 'say what to do').max(20_000).describe('What the agent is to do then.'),
    name: z
      .string()
      .trim()
      .min(1)
      .max(200)
      .optional()
      .describe('For its id. By default the start of the prompt.'),
    ...Condition.shape,
    channel: z.string().trim().min(1).optional().describe('The channel that gets the result.'),
  }),
  isRoutine: true,
  title: ({ name, prompt }) => `Add a watch: ${name ?? prompt.slice(0, 60).toWellFormed()}`,
  clearance(team, asker, input) {
    if (input.url && !mayUse(asker, WEB_SEARCH))
      throw new CrewfoldError('failed', 'forbidden', `${asker.id} may not use the web.`);
    return clearanceFor(team, asker, input);
  },
  async apply({ team, draft }, { agent: named, prompt, name, channel, ...condition }) {
    const [fault] = faultsOf(condition);
    if (fault) throw new CrewfoldError('usage', 'bad-input', `Nothing was set: ${fault.message}.`);
    const agent = (await definitionOf(team, named, draft)).id;
    if (!canAnswer(team, agent))
      throw new CrewfoldError('conflict', 'archived', `${agent} is archived, and no watch wakes it.`);
    const id = newId(team, name, prompt);
    const fields = { agent, ...condition, channel: channel && existingChannel(team, channel).id };
    const since = new Date().toISOString();
    draft.write(`watches/${id}.md`, composeMarkdown({ ...fields, since }, `${prompt}\n`));
    return id;
  },
});

function onOne(verb: string, summary: string, change: (work: Work, path: string, watch?: Watch) => unknown) {
  return defineOperation({
    name: `watches/${verb.toLowerCase()}`,
    summary,
    input: z.strictObject({ watch: WatchId }),
    isRoutine: true,
    title: ({ watch }) => `${verb} the watch ${watch}`,
    clearance(team, asker, { watch }) {
      if (!pathOf(team, watch)) throw noWatch(watch);
      return clearanceFor(team, asker, findWatch(team, watch));
    },
    basis: (team, { watch }) => findWatch(team, watch),
    async apply(work, { watch }) {
      const path = pathOf(work.team, watch);
      if (!path || !(await work.draft.read(path))) throw noWatch(watch);
      await change(work, path, findWatch(work.team, watch));
      return watches.idOf(path);
    },
  });
}

export const pauseWatch = onOne('Pause', 'Keep a watch from firing.', (work, path) =>
  patch(work, path, { enabled: false }),
);

export const resumeWatch = onOne(
  'Resume',
  'Let a paused watch fire again, or set one with `once` anew.',
  (work, path, watch) =>
    patch(
      work,
      path,
      watch?.enabled ? (watch.once ? { since: new Date().toISOString() } : {}) : { enabled: true },
    ),
);

export const removeWatch = onOne('Remove', 'Remove a watch.', ({ draft }, path) => draft.remove(path));

export const watchOperations: readonly Operation[] = [addWatch, pauseWatch, resumeWatch, removeWatch];
