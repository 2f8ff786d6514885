import type { BrainTool } from '../brains/brain.ts';
import type { Environment } from '../brains/settings.ts';
import type { Approvals } from './approvals.ts';

/** What a piece of work may do. It is plain data, so that it can be sent to another machine. */
export interface Scope {
  /** What asks, for approvals: `tasks/<id>` or `watches/<id>`. */
  by: string;
  /** An absolute path on the machine that does the work. */
  folder: string;
  /** The user named the folder on that very machine, so it needs no further yes. */
  isApproved?: boolean | undefined;
  /** This machine's user offers the folder to the host. It needs no yes, and none is recorded. */
  isOffered?: boolean | undefined;
  /** Further folders that the user opened to it there. They are made if need be. */
  outputs?: string[] | undefined;
  /** Whether it may change files and run commands. */
  write: boolean;
  /** Whether it may fetch pages and search. */
  web: boolean;
  /** Whether commands reach the network without asking. Only the user sets it, on that machine. */
  network?: boolean | undefined;
}

export type WorkbenchEvent =
  /** A tool is about to return outside content. */
  | { type: 'outside' }
  /** The work stands still until the user answers. `message` says how. */
  | { type: 'waiting'; message: string }
  | { type: 'resumed' };

export interface Watching {
  /** Aborting it ends every process of the work. */
  signal: AbortSignal;
  emit(event: WorkbenchEvent): void;
}

/** The tools for one working folder. None changes anything outside it without the user's yes. */
export interface Workbench {
  /** With links resolved. */
  readonly folder: string;
  /** For the model: where it works, and how it is held there. */
  readonly briefing: string;
  readonly tools: BrainTool[];
  /** Leaves no process behind. */
  close(): Promise<void>;
}

/** The machine that the work is done on. */
export interface Site {
  env: Environment;
  /** The data folder, which only the hub changes. */
  data: string;
  /** This device's state, with the vault. No tool ever sees it. */
  state: string;
  /** Below it, the hub makes working folders for work that needs no particular one. They need no yes. */
  scratch: string;
  approvals: Approvals;
  /** A value in the vault by its name, such as the key of a search service. */
  secret(name: string): string | undefined;
}
