import type { BrainEvent, BrainRequest, Wish } from './brain.ts';
import { chooseBrain } from './choose.ts';
import type { BrainSettings, Environment } from './settings.ts';

export interface BrainsOptions {
  /** Those added on this device, as they are now. */
  configured(): BrainSettings[];
  env: Environment;
  /** A key by its name in the vault, for a `keyEnv` that the environment lacks. */
  secret(name: string): string | undefined;
  /** A folder in device state that the brains may fill. */
  folder: string;
}

export type RelayEvent =
  | BrainEvent
  /** This brain is being tried. What follows is its work. */
  | { type: 'brain'; name: string }
  /** For the user: a brain in the list is unknown or not ready, or has handed over. */
  | { type: 'warning'; message: string };

export interface Preview {
  brain: string;
  model?: string | undefined;
  effort?: string | undefined;
  /** With what the brain adds of itself. */
  instructions: string;
}

/** This device's brains. `wanted` is an agent's ordered list; without one, every installed CLI and then `api:*`. */
export class Brains {
  constructor(private readonly options: BrainsOptions) {}

  /** Runs one turn on the first brain that is ready, and keeps the promises of `Brain.think`. */
  async *think(wanted: string[] | undefined, request: BrainRequest): AsyncIterable<RelayEvent> {
    const brain = await chooseBrain(wanted, this.options.configured(), this.options.env);
    yield { type: 'brain', name: brain.name };
    yield* brain.think(request);
  }

  /** Who would answer, and how. No model is called. Rejects as `think` does if no brain is ready. */
  async preview(wanted: string[] | undefined, request: Wish & { instructions: string }): Promise<Preview> {
    const brain = await chooseBrain(wanted, this.options.configured(), this.options.env);
    return { brain: brain.name, instructions: request.instructions };
  }
}
