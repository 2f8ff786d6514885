import type { z } from 'zod';

/** A CLI or API that thinks for an agent. It keeps nothing between turns, so every edit to a file counts. */
export interface Brain {
  readonly name: string;
  /**
   * Runs one turn. It ends with a `done` event, or throws a `CrewfoldError` that names the brain, the
   * cause and a way out, and never holds a key. Nothing is retried, but for a task's step that was too long.
   * No tool starts after it has ended,
   * it does not end while a tool runs, and it leaves no process behind.
   */
  think(request: BrainRequest): AsyncIterable<BrainEvent>;
}

export const TASK_STEPS = 1000;

export const DEPTHS = ['fast', 'balanced', 'deep'] as const;

/** How a brain is asked to think. With nothing set, it does as it does by default. */
export interface Wish {
  /** The agent's wish, used only where the brain has no model of its own and this one suits it. */
  model?: string | undefined;
  /** Chosen by the user for the first brain of the list. It beats every other way to choose a model. */
  exactModel?: string | undefined;
  /** Beats `depth`. A brain that has no such level takes its nearest. */
  effort?: string | undefined;
  /** Each brain turns it into a model and an effort of its own. */
  depth?: (typeof DEPTHS)[number] | undefined;
}

export interface BrainRequest extends Wish {
  instructions: string;
  /** Oldest first, in any order of roles. */
  messages: BrainMessage[];
  tools: BrainTool[];
  /** Whether the brain may use a web search of its own. None of its other tools is ever offered. */
  web?: boolean;
  /** Long work: it may take `TASK_STEPS` steps, and an API model is shown only its latest results in full. */
  isTask?: boolean | undefined;
  steering?: Steering;
  signal: AbortSignal;
}

/** Messages that the user sends while the turn runs. A brain that cannot be steered never takes them. */
export interface Steering {
  /** Calls back, at once too, whenever some may be waiting. Returns a way to stop. */
  onWaiting(listener: () => void): () => void;
  /** Makes those that wait part of this turn: the brain must show them to its model before it ends. */
  take(): Promise<BrainMessage[]>;
}

export interface BrainMessage {
  role: 'user' | 'assistant';
  text: string;
  images?: { mediaType: string; bytes: Uint8Array }[];
}

export interface BrainTool {
  name: string;
  description: string;
  input: z.ZodType;
  /** It changes nothing, so a brain that takes over a turn gets a fresh result rather than the earlier one. */
  onlyReads?: boolean | undefined;
  /**
   * Gets what `input` parsed. A throw, like wrong arguments, goes back to the model as a tool error and
   * the turn continues. The tools of one step run one after another, in the model's order.
   */
  run(input: unknown): Promise<string>;
}

export type BrainEvent =
  /** Joined, these are the reply. A blank line separates the text of separate steps. */
  | { type: 'text'; text: string }
  /** The model called a tool, which is about to be tried. `input` is as the model sent it. */
  | { type: 'tool'; name: string; input: unknown }
  /** The brain's own web search is bringing in outside content. It comes before any later tool runs. */
  | { type: 'outside' }
  | { type: 'done'; model: string; effort?: string; inputTokens?: number; outputTokens?: number };
