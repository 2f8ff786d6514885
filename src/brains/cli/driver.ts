import type { Choice } from '../choice.ts';
import type { Run } from './run.ts';

/** The name under which a CLI knows the hub's MCP server. A user may well have a server of their own named `crewfold`. */
export const SERVER = 'crewhub';

/** The longest that a hub tool may take, such as one that waits for a colleague. */
export const TOOL_SECONDS = 24 * 60 * 60;

export type Part = { type: 'text'; text: string } | { type: 'image'; mimeType: string; data: string };

export interface Brief extends Choice {
  instructions: string;
  web: boolean;
  tools: { url: string; headers: Record<string, string> };
  toolNames: string[];
}

/** Speaks one CLI's protocol. Processes, tools, time limits and clean-up belong to the `Run`. */
export interface Driver {
  /** Starts a new session without calling a model, and reports to the run from then on. */
  open(run: Run, brief: Brief): Promise<Session>;
}

export interface Session {
  takesImages: boolean;
  /** If the protocol tells it. */
  version?: string | undefined;
  /** Resolves when the CLI has nothing more to say. */
  prompt(input: Part[]): Promise<void>;
  /** Called during a `prompt`. Resolves, at the latest just after it, to whether the model was shown the input. */
  steer?: ((input: Part[]) => Promise<boolean>) | undefined;
  /** For a CLI that opens a session although it is signed out. */
  isSignedIn?(): Promise<boolean>;
  /** Removes what the CLI has stored of the session. */
  forget?(): Promise<unknown>;
}
