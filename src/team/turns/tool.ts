import type { z } from 'zod';
import type { Author } from '../../engine/changes/change.ts';
import type { Agent } from '../agents/agent.ts';
import type { Moment, Team } from '../team.ts';
import type { TurnBases } from './turn-bases.ts';

/** What a tool knows of its turn. The hub sets the author; an agent cannot. */
export interface TurnContext {
  readonly team: Team;
  readonly author: Author & { readonly turn: string };
  readonly bases: TurnBases;
  now(): Moment;
}

export interface Tool<Input extends z.ZodType = z.ZodType> {
  readonly name: string;
  /** Other names for it in an agent's `tools`, such as Claude Code's. */
  readonly aliases: readonly string[];
  readonly description: string;
  readonly input: Input;
  /** What it returns, or the message that it throws, goes to the model. */
  run(input: z.output<Input>, turn: TurnContext): Promise<string>;
}

export const defineTool = <Input extends z.ZodType>(tool: Tool<Input>): Tool<Input> => tool;

/** A scope, as in `Write(docs/*)`, cannot be enforced here. So it grants nothing, and forbids the whole tool. */
export function mayUse({ tools = ['*'], disallowedTools = [] }: Agent, tool: Tool): boolean {
  const names = new Set(['*', tool.name, ...tool.aliases].map((name) => name.toLowerCase()));
  const isNamed = (entry: string) => names.has(entry.trim().toLowerCase());
  return tools.some(isNamed) && !disallowedTools.some((entry) => isNamed(entry.replace(/\(.*/s, '')));
}
