import { z } from 'zod';
import { defineCollection, type ItemOf } from '../../engine/views/collection.ts';
import { DateText } from '../../engine/views/dates.ts';
import { Origin } from '../delegation/origin.ts';
import { shortId } from '../names.ts';

const text = (meaning: string) => z.string().optional().describe(meaning);
const flag = (meaning: string) => z.boolean().optional().describe(meaning);

const details = {
  agent: text('The agent whose instructions, skills and brains it runs with.'),
  session: text('Tasks with one session, owner and folder continue each other.'),
  call: flag('It was asked for in the foreground, so nobody is told when it ends.'),
  dir: text('Its working folder.'),
  scratch: flag('The hub made that folder.'),
  machine: text('The name of the machine that has that folder.'),
  device: text("That machine's id, if it is not the host."),
  write: flag('Whether it was allowed to change files and run commands.'),
  web: flag('Whether it was allowed to fetch pages and search.'),
  brain: text('The brain that ran it.'),
  model: text('The model that ran it.'),
  round: z.int().min(1).optional().describe('The number of its latest prompt.'),
  exit_code: z.int().optional().describe('0 done, 1 failed or interrupted, 124 timed out, 130 cancelled.'),
  error: text('Why it did not finish.'),
  error_code: text('That cause for programs, such as `timeout` or `no-brain`.'),
  waiting: text('Why it stands still.'),
  acknowledged: flag('Its owner has reported the result. An ended task is pending until then.'),
  outside: flag('It has read outside content.'),
  started: DateText.optional().describe('When its latest round began.'),
  ended: DateText.optional().describe('When that round ended.'),
  origin: Origin.optional().describe('Where a bot started it.'),
};

export const Task = z
  .object({
    state: z
      .enum(['queued', 'running', 'done', 'failed', 'cancelled', 'interrupted'])
      .describe('Where the task stands. A timeout is `failed`.'),
    title: text('A few words to list it by.'),
    owner: z.string().trim().optional().describe('Who gets its result: an agent, or any other name.'),
    created: DateText.optional().describe('When it was asked for.'),
    ...details,
  })
  .describe("The status of one piece of delegated work. The task's other files lie beside it.");

export const tasks = defineCollection({
  glob: 'tasks/*/status.json',
  schema: Task,
  search: { id: 2, title: 2, owner: 1, session: 1, state: 1 },
  lenient: ['title', 'created', ...(Object.keys(details) as (keyof typeof details)[])],
});

export type Task = ItemOf<typeof tasks>;

/** A task as it truly stands, which on the host can differ from what its file says. */
export const Status = Task.extend({
  id: z.string(),
  folder: z.string().describe('Where its files are, in the data folder.'),
  owner: z.string().nullable(),
  session: z.string().nullable(),
  round: z.int(),
  exit_code: z.int().nullable(),
  acknowledged: z.boolean(),
  problem: text('Why its status.json cannot be read. What is shown is from the last version that could.'),
});
export type Status = z.infer<typeof Status>;

export const isUnderWay = ({ state }: Pick<Task, 'state'>): boolean =>
  state === 'queued' || state === 'running';

/** The time in UTC, and then the milliseconds in two characters before 32 random bits. */
export function newTaskId(now: Date): string {
  const time = now.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return `${time}-${now.getMilliseconds().toString(36).padStart(2, '0')}${shortId(8)}`;
}
