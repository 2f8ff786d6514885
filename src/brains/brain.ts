import type { z } from 'zod';

/** A CLI or API that thinks for an agent. */
export interface Brain {
  readonly name: string;
  /**
   * Runs one turn. It ends with a `done` event, or throws a `CrewfoldError` that names the brain, the
   * cause and a way out, and never holds a key. Nothing is retried. No tool starts after it has ended,
   * and it does not end while a tool runs.
   */
  think(request: BrainRequest): AsyncIterable<BrainEvent>;
}

export interface BrainRequest {
  instructions: string;
  /** Oldest first, in any order of roles. */
  messages: BrainMessage[];
  tools: BrainTool[];
  /** The agent's wish, used only where the brain has no model of its own and this one suits it. */
  model?: string;
  signal: AbortSignal;
}

export interface BrainMessage {
  role: 'user' | 'assistant';
  text: string;
}

export interface BrainTool {
  name: string;
  description: string;
  input: z.ZodType;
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
  | { type: 'done'; model: string; inputTokens?: number; outputTokens?: number };
