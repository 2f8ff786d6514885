import { z } from 'zod';
import type { Origin } from '../delegation/origin.ts';
import type { Task } from './task.ts';

const DAY_SECONDS = 86_400;
export const DEFAULT_TIMEOUT_SECONDS = 3600;

const name = z
  .string()
  .trim()
  .min(1, 'it is empty')
  .max(200)
  .regex(/^\P{Cc}*$/u, 'it must be one line');
const path = z.string().max(4096);

export const TaskRequest = z.strictObject({
  dir: path.describe('The working folder, as an absolute path. Empty asks for a scratch one.'),
  prompt: z
    .string()
    .max(200_000, 'a prompt can have at most 200,000 characters; put longer text in a file')
    .regex(/\S/, 'the prompt is empty'),
  title: name.optional().describe("By default the prompt's first words."),
  session: name.optional().describe('Continues the tasks with this session, owner and folder.'),
  owner: name.optional().describe('Who gets the result: an agent, or any other name.'),
  agent: name.optional().describe('Who does the work. By default the owner, if that is an agent.'),
  machine: name.optional().describe('Where the folder is. By default the host.'),
  brain: name.optional().describe("The only brain to use. By default the agent's."),
  model: name.optional(),
  effort: name.optional(),
  timeout: z
    .number()
    .min(0)
    .max(20 * DAY_SECONDS, 'a timeout can be at most 20 days; 0 is none')
    .optional()
    .describe('In seconds. By default an hour, and 0 is none.'),
  write: z.boolean().optional().describe('Whether it may change files and run commands. By default it may.'),
  web: z.boolean().optional().describe('Whether it may fetch pages and search. By default it may.'),
  network: z.boolean().optional().describe("Commands reach the network unasked. For the host's user only."),
  outputs: z.array(path).max(20).optional().describe("More folders to write in. For the host's user only."),
  call: z.boolean().optional().describe('In the foreground: it is never pending, and nobody is told.'),
});
export type TaskRequest = z.output<typeof TaskRequest>;

/** What a task may do. It is kept in device state, where no edit to a file can widen it. */
export interface Order extends Omit<TaskRequest, 'prompt'> {
  round: number;
  /** This device's user named the folder. */
  isApproved?: boolean | undefined;
  /** The earlier task of its session whose scratch folder it works in. */
  scratchOf?: string | undefined;
  origin?: Origin | undefined;
  /** Its prompt may hold outside content. */
  outside?: boolean | undefined;
}

/** How a round ended. */
export interface Outcome {
  /** The last reply, however far it got. */
  text: string;
  failure?: { code: string; message: string } | undefined;
  brain?: string | undefined;
  model?: string | undefined;
  outside?: boolean | undefined;
  inputTokens?: number | undefined;
  outputTokens?: number | undefined;
}

/** A round whose ending is not in the folder yet. Nothing runs without one in device state. */
export interface Ticket {
  id: string;
  order: Order;
  prompt: string;
  /** The host's term. Another host may have run what was queued in an earlier one. */
  term: number;
  skipsWebhook?: boolean | undefined;
  isClaimed?: boolean;
  /** Kept here while the folder cannot take it. */
  outcome?: Outcome;
  /** Only a file says that it was under way, and no brain is known to have been called. */
  isHearsay?: boolean;
}

export const ORDERS = 'tasks/order/';
export const TICKETS = 'tasks/ticket/';

/** In `runs/`, where `<id>#<round>` is the message that wakes the owner. */
export const runKey = (id: string, round: number): string => `task:${id}#${round}`;

/** For a task that another device started. It has no right that only a user gives, nor any that cannot be read. */
export function orderIn(task: Task): Order {
  const {
    title,
    session,
    owner,
    agent,
    device: machine,
    write = false,
    web = false,
    call,
    origin,
    outside,
    round = 1,
  } = task;
  const dir = task.scratch ? '' : (task.dir ?? '');
  return { dir, title, session, owner, agent, machine, write, web, call, origin, outside, round };
}

export function sessionKey({ session, owner, call, dir }: Order): string | undefined {
  return session && JSON.stringify([session, owner || null, Boolean(call), dir]);
}
