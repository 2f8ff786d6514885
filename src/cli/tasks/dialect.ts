import type { Command } from 'commander';
import { Door } from '../door.ts';

export interface RunOptions {
  brain?: string | undefined;
  effort?: string | undefined;
  session?: string | undefined;
  write: boolean;
}

/** Where `crewfold task` and `pi-task` differ. */
export interface Dialect {
  open(command: Command): Promise<Door>;
  /** Fills in what a new task was not told. */
  complete(options: RunOptions): object;
}

export const CREWFOLD: Dialect = {
  open: async (command) => new Door(command),
  complete: (options) => options,
};
