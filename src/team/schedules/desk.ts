import type { Wakening } from '../background/wake.ts';
import type { Entry } from './entry.ts';
import type { Mark } from './mark.ts';

/** A mark as it is stored. */
export interface KeptMark extends Mark {
  /** Of the agent and the prompt, by which a renamed file is known. */
  print: string;
  /** When its file went. It is kept for a while, in case the file comes back. */
  gone?: number | undefined;
}

/** What the host keeps in device state. */
export interface Book {
  marks: Map<string, KeptMark>;
  /** A time at which the folder had just the schedules that have marks. */
  lookedAt: number;
  /** The faults that the user has been told of, and that are still there. */
  told: string[];
}

export interface Notice {
  kind: 'broken' | 'faulty' | 'moved' | 'missed';
  path: string;
  text: string;
}

export interface Plan {
  book: Book;
  wakenings: Wakening[];
  notices: Notice[];
}

/** The folder as the scheduler needs it. None of it depends on the scheduler's clock. */
export interface Desk {
  /** None while the files are not today's, as when git has another branch checked out. */
  survey(): { entries: Entry[]; broken: Notice[] } | undefined;
  /** None before the first `carryOut`, and after device state was deleted. */
  book(): Promise<Book | undefined>;
  /** When the file was last saved on this disk, or else the settings that bear on it. */
  savedAt(entry: Entry, what: 'file' | 'settings'): number | undefined;
  /** If the file came from a device that had been out of touch: since when. */
  awaySince(entry: Entry): number | undefined;
  /** The file's committed versions, newest first and through renames. `entry` is absent where it was deleted. */
  pastVersions(entry: Entry): AsyncIterable<{ entry: Entry | undefined; time: number }>;
  /** Every key that has been queued or taken up, on any device, with the hash of its text. */
  keys(): Promise<{ key: string; hash?: string | undefined }[]>;
  hasRun(key: string): Promise<boolean>;
  /** Whether an earlier run of it still waits, or is under way. */
  isBusy(entry: Entry): boolean;
  /** All or nothing. Does nothing, and resolves to `false`, if the last survey no longer holds. */
  carryOut(plan: Plan): Promise<boolean>;
}
