import type { BrainTool } from '../../brains/brain.ts';
import { mayUse, type TurnContext, WEB_SEARCH } from '../turns/tool.ts';
import { concealing } from '../turns/toolbox.ts';

const FETCH = { name: 'fetch', aliases: ['web', 'webfetch', 'tasks'] };

/** A dialog sends reading to a task. A background run may be unable to start one, so it reads pages itself. */
export async function webToolsFor(turn: TurnContext, signal: AbortSignal): Promise<BrainTool[]> {
  const names = [FETCH, WEB_SEARCH].filter((tool) => mayUse(turn.agent, tool)).map(({ name }) => name);
  if (!turn.cause.background || names.length === 0) return [];
  const tools = await turn.stage.webTools({
    signal,
    emit: ({ type }) => void (type === 'outside' && turn.readsOutside()),
  });
  return tools
    .filter(({ name }) => names.includes(name))
    .map((tool) => ({ ...tool, run: concealing(tool.run, turn.conceal) }));
}
