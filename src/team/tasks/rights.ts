import type { Agent } from '../agents/agent.ts';
import { policyOf } from '../agents/policy.ts';
import { unknownTools } from '../agents/tool-names.ts';
import { isHeldBack } from '../background/initiative.ts';
import { thinkingOf } from '../turns/thinking.ts';
import { mayUse, WEB_SEARCH } from '../turns/tool.ts';
import { TOOLS } from '../turns/toolbox.ts';
import type { Order } from './order.ts';

/** What an agent's `tools` can call each of the workbench's. */
const ALIASES: Record<string, readonly string[]> = {
  read: ['read_file'],
  ls: ['glob', 'list', 'list_files'],
  find: ['glob'],
  grep: ['search'],
  write: [],
  edit: ['multiedit'],
  bash: [],
  fetch: ['webfetch', 'web'],
  web_search: WEB_SEARCH.aliases,
};

export interface Rights {
  write: boolean;
  web: boolean;
  /** Set if it was asked to write, and may not. */
  whyReadOnly: string | undefined;
  allows(tool: string): boolean;
}

/** What was asked for, less what the worker's definition withholds. */
export function rightsOf(order: Order, worker: Agent | undefined): Rights {
  const allows = (name: string) =>
    !worker || mayUse(worker, { name, aliases: ['tasks', ...(ALIASES[name] ?? [])] });
  const isUnattended = worker ? isHeldBack(worker, order.origin) : order.origin?.background !== undefined;
  const why =
    (isUnattended && 'it goes back to a background run, and the initiative of its agent is below 2') ||
    (worker && (isReadOnly(worker) || !['write', 'edit', 'bash'].some(allows)) && `${worker.path} says so`);
  return {
    write: order.write !== false && !why,
    whyReadOnly: why && order.write !== false ? `This task can only read: ${why}.` : undefined,
    web: order.web !== false && ['fetch', 'web_search'].some(allows),
    allows,
  };
}

/** The worker's way of thinking in tasks, unless the order says otherwise. */
export function thinkingFor({ brain, model, effort }: Order, worker: Agent | undefined, prompt: string) {
  const { wanted, wish } = thinkingOf(worker ?? {}, 'tasks', prompt);
  // The worker's exact model is for its own first brain.
  const exactModel = model ?? (brain && brain !== wanted?.[0] ? undefined : wish.exactModel);
  return { wanted: brain ? [brain] : wanted, wish: { ...wish, exactModel, effort: effort ?? wish.effort } };
}

/** A misspelt name in `disallowedTools` may have meant any tool. */
function isReadOnly(worker: Agent): boolean {
  const known = ['tasks', ...Object.entries(ALIASES).flat(2)];
  const misspelt = unknownTools(worker.disallowedTools, TOOLS).filter(
    (entry) => !known.includes(entry.trim().toLowerCase()),
  );
  return policyOf(worker) === 'read-only' || misspelt.length > 0;
}
