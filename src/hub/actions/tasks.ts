import { z } from 'zod';
import { USER } from '../../engine/changes/change.ts';
import { CrewfoldError } from '../../engine/errors.ts';
import { canAnswer } from '../../team/conversations/address.ts';
import { TaskEvent } from '../../team/tasks/events.ts';
import { TaskRequest } from '../../team/tasks/order.ts';
import type { Asker } from '../../team/tasks/requests.ts';
import { Status } from '../../team/tasks/task.ts';
import { Notify } from '../../team/tasks/webhook.ts';
import type { Hub } from '../hub.ts';
import { shelfOf } from '../tasks.ts';
import { type Call, defineAction } from './action.ts';

export type TaskActionEvent = { type: 'task'; id: string; round: number } | { type: 'log'; event: TaskEvent };

const id = z.string().trim().describe("The task's id, or the start of it or of its last part.");
const owner = z
  .string()
  .trim()
  .min(1)
  .optional()
  .describe("Only this owner's. `none` is those that have none.");
const problems = z.array(z.string()).describe('What could not be read, as sentences.');

const Waiting = {
  wait: z.boolean().optional().describe('Whether to answer only when it has ended. By default true.'),
  notify: Notify.optional(),
};
const Result = Status.extend({ result: z.string().describe('Its last reply. Empty until it has ended.') });
const Listing = z.object({ tasks: z.array(Status), problems });
const STREAMS = 'Its `task` and `log` events can be streamed.';

function askerOf({ caller }: Call, notify?: Notify): Asker {
  const author = caller.kind === 'replica' ? { ...USER, device: caller.device } : USER;
  return { author, isLocalUser: caller.kind === 'owner', notify };
}

/** A task goes on when its caller goes away, unless nobody else would get its result. */
async function attend(hub: Hub, queued: Status, { signal, emit }: Call, wait = true) {
  const { id, round: number } = queued;
  const round = hub.tasks.roundOf(id);
  emit?.({ type: 'task', id, round: number });
  if (!wait) return { ...queued, result: '' };
  const tell = (event: TaskEvent) => emit?.({ type: 'log', event });
  let leave = () => {};
  const left = new Promise<never>((_, reject) => {
    leave = () => {
      if (hub.halted.aborted) return;
      if (queued.call) round?.stop('cancelled', 'Its caller went away.');
      else reject(new CrewfoldError('failed', 'stopped', `Task ${id} goes on.`));
    };
  });
  round?.journal.listen(tell);
  signal.addEventListener('abort', leave);
  if (signal.aborted) leave();
  try {
    await Promise.race([round?.ended, left]);
  } finally {
    round?.journal.ignore(tell);
    signal.removeEventListener('abort', leave);
  }
  // With no hub running, the command stays for the owner's turn.
  if (queued.owner && !queued.call && canAnswer(hub.team, queued.owner)) void hub.turns;
  const status = round?.ending ?? (await hub.tasks.shelf.status(id));
  return { ...status, result: await hub.tasks.shelf.result(id, number) };
}

const taskRun = defineAction({
  method: 'POST',
  route: 'tasks/run',
  summary: `Run a task in a working folder, and wait for its end. ${STREAMS}`,
  onHost: true,
  conceals: ['prompt', 'title'],
  input: TaskRequest.extend(Waiting),
  output: Result,
  run: async (hub, { wait, notify, ...request }, call) =>
    attend(hub, await hub.tasks.start(request, askerOf(call, notify)), call, wait),
});

const taskReply = defineAction({
  method: 'POST',
  route: 'tasks/reply',
  summary: `Give a task that has ended another prompt, and wait for its end. ${STREAMS}`,
  onHost: true,
  conceals: ['prompt'],
  input: TaskRequest.pick({ prompt: true, timeout: true }).extend({ id, ...Waiting }),
  output: Result,
  run: async (hub, { id, wait, notify, ...reply }, call) =>
    attend(hub, await hub.tasks.reply(id, reply, askerOf(call, notify)), call, wait),
});

const taskRetry = defineAction({
  method: 'POST',
  route: 'tasks/retry',
  summary: `Run a task that was interrupted, failed or was cancelled again, and wait for its end. ${STREAMS}`,
  onHost: true,
  input: TaskRequest.pick({ timeout: true }).extend({ id, ...Waiting }),
  output: Result,
  run: async (hub, { id, wait, notify, timeout }, call) =>
    attend(hub, await hub.tasks.retry(id, { timeout }, askerOf(call, notify)), call, wait),
});

const taskCancel = defineAction({
  method: 'POST',
  route: 'tasks/cancel',
  summary: 'End a task that is queued or running, with all its processes.',
  onHost: true,
  input: z.strictObject({ id }),
  output: Status,
  run: (hub, { id }) => hub.tasks.cancel(id),
});

const taskAck = defineAction({
  method: 'POST',
  route: 'tasks/ack',
  summary: "Mark a task's result as reported, so that it is no longer pending.",
  onHost: true,
  input: z.strictObject({ id, owner }),
  output: Status,
  run: (hub, { id, owner }, call) => hub.tasks.ack(id, owner, askerOf(call).author),
});

const reading = { method: 'GET', onHost: true, mirrored: true } as const;

const taskStatus = defineAction({
  ...reading,
  route: 'tasks/status',
  summary: 'Show how a task stands, with its last events and its result.',
  input: z.object({ id }),
  output: Result.extend({ events: z.array(TaskEvent) }),
  async run(hub, { id }) {
    const shelf = shelfOf(hub);
    const status = await shelf.status(id);
    const { events } = await shelf.log(status.id, 5);
    return { ...status, events, result: await shelf.result(status.id) };
  },
});

const taskLog = defineAction({
  ...reading,
  route: 'tasks/log',
  summary: "Show a task's last events, oldest first.",
  input: z.object({ id, limit: z.coerce.number().int().min(0).default(30).describe('0 is all of them.') }),
  output: z.object({ events: z.array(TaskEvent), problems }),
  run: (hub, { id, limit }) => shelfOf(hub).log(shelfOf(hub).idOf(id), limit),
});

const listing = (hub: Hub, tasks: Status[]) => ({
  tasks,
  problems: [...shelfOf(hub).index.problems.values()],
});

const taskList = defineAction({
  ...reading,
  route: 'tasks/list',
  summary: 'List the tasks that are under way and the last 20, newest first.',
  input: z.object({ owner, all: z.union([z.boolean(), z.stringbool()]).optional() }),
  output: Listing,
  run: async (hub, filter) => listing(hub, await shelfOf(hub).list(filter)),
});

const taskPending = defineAction({
  ...reading,
  route: 'tasks/pending',
  summary: 'List the tasks that have ended and are not acknowledged, oldest first.',
  input: z.object({ owner }),
  output: Listing,
  run: async (hub, { owner }) => listing(hub, await shelfOf(hub).pending(owner)),
});

export const taskActions = {
  ...{ taskRun, taskReply, taskRetry, taskCancel, taskAck },
  ...{ taskStatus, taskLog, taskList, taskPending },
};
