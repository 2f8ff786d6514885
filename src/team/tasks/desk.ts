import type { Environment } from '../../brains/settings.ts';
import type { StateStore } from '../../engine/state/state-store.ts';
import type { Stage } from '../turns/stage.ts';
import type { Shelf } from './shelf.ts';

/** What tasks need from the hub. */
export interface Desk extends Stage {
  state: StateStore;
  shelf: Shelf;
  env: Environment;
  /** The host's term. */
  term: number;
  /** If not, this is a command, and it runs only the tasks that are asked for while it does. */
  isServing: boolean;
  /** A folder on the host, with links resolved. Throws if no work may be done there. */
  workingFolder(path: string): string;

  /** Trouble in work that nobody is waiting for. */
  warn(message: string): void;
}

export const isPaused = ({ history }: Pick<Desk, 'history'>): boolean =>
  history.pauseReason() !== undefined || history.gitIsWorking();
