import { z } from 'zod';
import { runTool } from '../../brains/tools.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { isHeldBack } from '../background/initiative.ts';
import { mainBot } from '../bots/roster.ts';
import { MAX_CHAIN_TURNS } from '../colleagues/chain.ts';
import { tagged } from '../conversations/for-model.ts';
import { Screen } from '../memory/privacy/screen.ts';
import { TaskRequest } from '../tasks/order.ts';
import type { Asker } from '../tasks/requests.ts';
import { isUnderWay, type Status } from '../tasks/task.ts';
import { READ_CHARACTERS } from '../turns/reading-tools.ts';
import { defineTool, mayUse, type Tool, type TurnContext } from '../turns/tool.ts';
import { taskLine } from './open-tasks.ts';

const MOST_UNDER_WAY = 20;
const EVENTS_SHOWN = 30;
const aliases = ['tasks'];
const WILL_WAKE = 'Its end will wake you, so tell the user that it has begun, and end your turn.';

const task = z.string().trim().min(1).describe("The task's id.");
const { prompt, title, session, brain, model, timeout, write, web } = TaskRequest.shape;

/** Refuses an agent that keeps starting work with no word from the user. */
async function askerIn(turn: TurnContext): Promise<Asker> {
  const { stage, agent, author, conversation, cause } = turn;
  if (stage.chains.isSpent(cause)) {
    const message = `${MAX_CHAIN_TURNS} turns have followed from one message. Tell the user how things stand, and wait for them.`;
    throw new CrewfoldError('failed', 'chain-spent', message);
  }
  if ((await stage.tasks().shelf.open(agent.id)).filter(isUnderWay).length >= MOST_UNDER_WAY)
    throw new CrewfoldError(
      'failed',
      'too-many-tasks',
      `${MOST_UNDER_WAY} tasks of yours are under way already.`,
    );
  const { id, chain = id, background, channel, replyTo } = cause;
  const origin = { conversation: conversation.id, chain, background, channel, replyTo };
  return { author, origin, outside: turn.hasReadOutside() || undefined };
}

/** The main bot may look at any task that is not closed to it. Only its owner acts on one. */
async function taskOf({ stage, team, agent }: TurnContext, ref: string, toRead = false): Promise<Status> {
  const status = await stage.tasks().shelf.status(ref);
  const mayLook = mainBot(team) === agent.id && !new Screen(team, { agent: agent.id }).hides(status.folder);
  if (status.owner === agent.id || (toRead && mayLook)) return status;
  const whose = status.owner ? `belongs to ${status.owner}` : "is the user's own";
  throw new CrewfoldError('conflict', 'wrong-owner', `Task ${status.id} ${whose}.`);
}

const startTask = defineTool({
  name: 'start_task',
  aliases,
  description:
    'Hand over work that has steps: research, code, files, commands, long texts. It runs apart, held to one folder, ' +
    'and sees nothing of this conversation. To go on with earlier work, use reply_task.',
  input: z.strictObject({
    prompt: prompt.describe('The goal, where the input is, which file to write, and when it counts as done.'),
    folder: z
      .string()
      .optional()
      .describe(
        'An absolute path, as narrow as will do. Leave it out for an empty one. A new one waits for the user.',
      ),
    agent: z
      .string()
      .optional()
      .describe('A colleague whose role or skills fit. By default you. You own it either way.'),
    machine: z.string().optional().describe('The machine that has the folder. See list_workplaces.'),
    ...{ title, session, brain, model, timeout, write, web },
  }),
  async run({ folder = '', ...request }, turn) {
    const asked = { ...request, dir: folder, owner: turn.agent.id };
    const { id } = await turn.stage.tasks().start(asked, await askerIn(turn));
    return `Started the task ${id}. ${WILL_WAKE}`;
  },
});

const replyTask = defineTool({
  name: 'reply_task',
  aliases,
  description:
    'Have a task that has ended go on, in its folder and with what it knows. Retry a fault at most twice.',
  input: z.strictObject({ task, prompt: prompt.describe('What to change or do next.') }),
  async run(input, turn) {
    const { id } = await taskOf(turn, input.task);
    await turn.stage.tasks().reply(id, { prompt: input.prompt }, await askerIn(turn));
    return `The task ${id} goes on. ${WILL_WAKE}`;
  },
});

const taskStatus = defineTool({
  name: 'task_status',
  aliases,
  description:
    'See how a task stands, what it really did, and its result. With no id, list your latest tasks.',
  input: z.strictObject({ task: task.optional() }),
  onlyReads: true,
  async run(input, turn) {
    const { shelf } = turn.stage.tasks();
    if (!input.task)
      return (await shelf.list({ owner: turn.agent.id })).map(taskLine).join('\n') || 'You have none.';
    const status = await taskOf(turn, input.task, true);
    const [{ events }, result] = await Promise.all([
      shelf.log(status.id, EVENTS_SHOWN),
      shelf.result(status.id),
    ]);
    if (status.outside) turn.readsOutside();
    const log = events.map(({ type, tool, text }) => [type, tool, text].filter(Boolean).join(' ')).join('\n');
    const shown = (await turn.conceal(result)).slice(0, READ_CHARACTERS).toWellFormed();
    return [
      taskLine(status),
      tagged('attachment', { path: `${status.folder}/events.jsonl`, shows: 'the last events' }, log),
      tagged('attachment', { path: `${status.folder}/result.md` }, shown),
    ].join('\n');
  },
});

const inspectTask = defineTool({
  name: 'read_task_file',
  aliases,
  description: "Read a file in a task's working folder, to check what the task says that it did.",
  input: z.strictObject({ task, path: z.string().describe('From the working folder.') }),
  onlyReads: true,
  async run({ task: ref, path }, turn) {
    const status = await taskOf(turn, ref, true);
    const { id, device, outside } = status;
    const dir = await turn.stage.tasks().shelf.dirOf(status);
    if (!dir) throw new CrewfoldError('not-found', 'no-folder', `Task ${id} has not opened its folder yet.`);
    // Its folder has had its yes, unless status.json has been edited. A turn does not wait for another.
    const done = new AbortController();
    const emit = (event: { type: string; message?: string }) =>
      event.type === 'waiting' &&
      done.abort(new CrewfoldError('failed', 'not-approved', event.message ?? ''));
    const scope = { by: `tasks/${id}`, folder: dir, write: false, web: false };
    const bench = await turn.stage.machines.workbench(undefined, device, scope, {
      signal: done.signal,
      emit,
    });
    if (outside) turn.readsOutside();
    return runTool(bench.tools, { name: 'read', input: { path } }).finally(() => bench.close());
  },
});

const ackTask = defineTool({
  name: 'ack_task',
  aliases,
  description: 'Mark a task as dealt with, once you have checked its result and this reply reports it.',
  input: z.strictObject({ task }),
  isHarmless: true,
  isInnate: true,
  isFor: ({ agent, cause }) =>
    cause?.task !== undefined || (mayUse(agent, { name: 'ack_task', aliases }) && !isHeldBack(agent, cause)),
  async run(input, turn) {
    const { id } = await taskOf(turn, input.task);
    const { cause, agent, author } = turn;
    const round = cause.task === id ? Number(cause.id.split('#')[1]) || undefined : undefined;
    await turn.stage.tasks().ack(id, agent.id, author, round);
    return `Acknowledged ${id}.`;
  },
});

const cancelTask = defineTool({
  name: 'cancel_task',
  aliases,
  description: 'End a task of yours that is queued or running.',
  input: z.strictObject({ task }),
  async run(input, turn) {
    const { id } = await taskOf(turn, input.task);
    return taskLine(await turn.stage.tasks().cancel(id, `${turn.agent.id} cancelled it.`));
  },
});

export const taskTools: readonly Tool[] = [
  startTask,
  replyTask,
  taskStatus,
  inspectTask,
  ackTask,
  cancelTask,
];
