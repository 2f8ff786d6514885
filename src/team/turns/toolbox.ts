import type { BrainTool } from '../../brains/brain.ts';
import { messageOf } from '../../engine/errors.ts';
import { policyAllows } from '../agents/policy.ts';
import { isHeldBack } from '../background/initiative.ts';
import { propose } from '../background/propose.ts';
import { teamTools } from '../bots/tools.ts';
import { channelTools } from '../channels/tools.ts';
import { askColleague } from '../colleagues/ask-colleague.ts';
import { leadProject } from '../delegation/lead.ts';
import { taskTools } from '../delegation/task-tools.ts';
import { listWorkplaces } from '../delegation/workplaces.ts';
import { notify } from '../inbox/notify.ts';
import { memoryTools } from '../memory/tools.ts';
import { scheduleTools } from '../schedules/tools.ts';
import { watchTools } from '../watches/tools.ts';
import { listFiles, readFile, search } from './reading-tools.ts';
import { mayUse, type Place, type Tool, type TurnContext } from './tool.ts';

export const TOOLS: readonly Tool[] = [
  readFile,
  listFiles,
  search,
  ...memoryTools,
  askColleague,
  ...teamTools,
  ...taskTools,
  listWorkplaces,
  leadProject,
  notify,
  propose,
  ...channelTools,
  ...scheduleTools,
  ...watchTools,
];

/** Moves the secrets in a text to the vault, and leaves their names. */
export type Conceal = (text: string) => Promise<string>;

export const toolsFor = (place: Place): Tool[] =>
  TOOLS.filter(
    (tool) =>
      (tool.isInnate || mayUse(place.agent, tool)) &&
      policyAllows(place.agent, tool, TOOLS) &&
      (tool.onlyReads || tool.isHarmless || !isHeldBack(place.agent, place.cause)) &&
      (tool.isFor?.(place) ?? true),
  );

/** `check` can refuse each call. */
export function boundTools(turn: TurnContext, conceal: Conceal, check: () => void): BrainTool[] {
  return toolsFor(turn).map((tool) => ({
    name: tool.name,
    description: tool.description,
    input: tool.input,
    onlyReads: tool.onlyReads,
    run: concealing((input) => {
      check();
      return tool.run(input, turn);
    }, conceal),
  }));
}

/** No secret passes through a tool, in either direction. */
export const concealing =
  (run: BrainTool['run'], conceal: Conceal): BrainTool['run'] =>
  async (input) => {
    try {
      return await conceal(await run(await concealedIn(input, conceal)));
    } catch (error) {
      throw new Error(await conceal(messageOf(error)));
    }
  };

export async function concealedIn(value: unknown, conceal: Conceal): Promise<unknown> {
  if (typeof value === 'string') return conceal(value);
  if (typeof value !== 'object' || value === null) return value;
  const entries: [string, unknown][] = [];
  for (const [key, inner] of Object.entries(value)) entries.push([key, await concealedIn(inner, conceal)]);
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}
