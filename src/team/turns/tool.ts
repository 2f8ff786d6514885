import type { z } from 'zod';
import type { Author } from '../../engine/changes/change.ts';
import type { Agent } from '../agents/agent.ts';
import type { Conversation } from '../conversations/address.ts';
import type { Letter } from '../conversations/letter.ts';
import type { Remembered } from '../memory/remembered.ts';
import type { Moment, Team } from '../team.ts';
import type { Stage } from './stage.ts';
import type { TurnBases } from './turn-bases.ts';

/** Who takes a turn, and where. */
export interface Place {
  readonly team: Team;
  readonly agent: Agent;
  readonly conversation: Conversation;
  readonly cause?: Letter;
}

/** What a tool knows of its turn. The hub sets the author; an agent cannot. */
export interface TurnContext extends Place {
  readonly author: Author & { readonly turn: string };
  readonly stage: Stage;
  readonly bases: TurnBases;
  /** The message that started the turn. */
  readonly cause: Letter;
  /** The colleagues that the turn has written to, and its other addressees. */
  readonly wroteTo: Set<string>;
  /** Whether outside content is among what the model has been shown, in this turn or the dialog before it. */
  hasReadOutside(): boolean;
  /** A tool calls it before it returns outside content. */
  readsOutside(): void;
  /** Shows a change to the memory under the reply. */
  remembered(change: Remembered): void;
  /** For a text that is about to be cut: a part of a secret would no longer be recognised. */
  conceal(text: string): Promise<string>;
  now(): Moment;
}

export interface Tool<Input extends z.ZodType = z.ZodType> {
  readonly name: string;
  /** Other names for it in an agent's `tools`, such as Claude Code's. */
  readonly aliases: readonly string[];
  readonly description: string;
  readonly input: Input;
  /** It changes nothing, so it runs again when a brain that has taken over repeats a call. */
  readonly onlyReads?: boolean;
  /** It only notifies, remembers, posts or proposes, so a background run has it at any initiative. */
  readonly isHarmless?: boolean;
  /** An agent has it whatever its `tools` say. */
  readonly isInnate?: boolean;
  /** By default it is offered to every agent whose `tools` allow it. */
  isFor?(place: Place): boolean;
  /** What it returns, or the message that it throws, goes to the model. */
  run(input: z.output<Input>, turn: TurnContext): Promise<string>;
}

export const defineTool = <Input extends z.ZodType>(tool: Tool<Input>): Tool<Input> => tool;

/** Stands for a brain's own web search in an agent's `tools`. */
export const WEB_SEARCH = { name: 'web_search', aliases: ['web', 'websearch'] } as const;

/** A scope, as in `Write(docs/*)`, cannot be enforced here. So it grants nothing, and forbids the whole tool. */
export function mayUse(
  { tools = ['*'], disallowedTools = [] }: Agent,
  tool: Pick<Tool, 'name' | 'aliases'>,
): boolean {
  const names = new Set(['*', tool.name, ...tool.aliases].map((name) => name.toLowerCase()));
  const isNamed = (entry: string) => names.has(entry.trim().toLowerCase());
  return tools.some(isNamed) && !disallowedTools.some((entry) => isNamed(entry.replace(/\(.*/s, '')));
}
