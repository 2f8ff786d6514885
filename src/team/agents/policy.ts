import type { Tool } from '../turns/tool.ts';
import type { Agent } from './agent.ts';
import { unknownTools } from './tool-names.ts';

export const POLICIES = ['standard', 'ask', 'read-only'] as const;
export type Policy = (typeof POLICIES)[number];

export function knownPolicy({ policy = 'standard' }: Agent): Policy | undefined {
  const letters = (name: string) => name.toLowerCase().replace(/[\s_-]/g, '');
  return letters(policy) === 'default'
    ? 'standard'
    : POLICIES.find((name) => letters(name) === letters(policy));
}

export const policyOf = (agent: Agent): Policy => knownPolicy(agent) ?? 'read-only';

/** A misspelt name in `disallowedTools` may have meant any tool, so it withholds all that write. */
export const policyAllows = (agent: Agent, tool: Tool, tools: readonly Tool[]): boolean =>
  tool.onlyReads ||
  (policyOf(agent) !== 'read-only' && unknownTools(agent.disallowedTools, tools).length === 0);
