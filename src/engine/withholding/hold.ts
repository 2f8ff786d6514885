import type { Problem } from '../diagnostic.ts';
import type { Content } from '../files/content.ts';

/** A version of a file that was made on this device, and has not left it. */
export interface Candidate {
  path: string;
  content: Content;
  /** What sync and history have of the file. */
  shared: Content | undefined;
  /** For a file with no shared version, as in a clone or after device state was lost. */
  lastCommitted(): Promise<Uint8Array | undefined>;
}

/** Says what must stay on this device. Both methods run inside the queue, and so cannot wait for it. */
export interface Withhold {
  /** With any problem, the version reaches neither sync nor history. */
  check(file: Candidate): Promise<Problem[]>;
  /** The text of a new inbox note, without what must stay: its own, and any that it quotes from these files. */
  mask(note: string, withheld: Content[]): Promise<string>;
}

/** A file whose version on this disk is withheld. The shared version lives on apart, and is merged in at the end. */
export interface Hold {
  /** What both versions go back to. */
  readonly base?: Content | undefined;
  /** What sync and history see. Absent if the file is new here, or was deleted elsewhere. */
  readonly shared?: Content | undefined;
  readonly problems: Problem[];
  /** The inbox note that tells of it, and what the file was called then. */
  readonly notice?: { path: string; file: string };
}

/** How a change came about. */
export interface Origin {
  /** The paths that were found saved on the disk. */
  saved?: ReadonlySet<string> | undefined;
  /** Made through the shared queue, with what it wrote to withheld paths. */
  sharedWrites?: ReadonlyMap<string, Content | undefined>;
  /** Looks at a hold again, and with `allows` ends it. */
  review?: { path: string; allows: boolean };
}

export interface Surroundings {
  holds: ReadonlyMap<string, Hold>;
  mask: Withhold['mask'];
  check(path: string, content: Content, shared: Content | undefined): Promise<Problem[]>;
  /** As this device has it before the change. */
  own(path: string): Promise<Content | undefined>;
}
