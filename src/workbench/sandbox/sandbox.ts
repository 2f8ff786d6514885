import { delimiter } from 'node:path';
import { type Command, findProgram } from '../../brains/cli/programs.ts';
import type { Environment } from '../../brains/settings.ts';

export const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin', '/usr/local/sbin', '/usr/sbin', '/sbin'];

/** The system's own copy comes first, since work may have written to a folder on the hub's PATH. */
export const systemProgram = (name: string, env: Environment): string | undefined =>
  findProgram(name, { PATH: [...SYSTEM_PATH, env.PATH].join(delimiter) });

/** A file or folder, and all below it that is no place of its own. */
export interface Place {
  path: string;
  /** A `link` is shown as a symbolic link to `from`. */
  access: 'read' | 'write' | 'hidden' | 'link';
  /** Where it is on the machine, if not at `path`. */
  from?: string;
}

/** All that a command can see. */
export interface View {
  /** Outer ones first. */
  places: Place[];
  cwd: string;
  network: boolean;
}

export interface Sandbox {
  readonly name: string;
  /** It has namespaces: a folder can be shown at another path, and no process outlives the first. */
  readonly isolates: boolean;
  /** `spare` is a folder of the hub's that the command does not see. */
  wrap(view: View, command: Command, spare: string): Command;
}

/** Whoever is root on the machine can write to these with no capability at all. */
export const KERNEL_SWITCHES = ['/proc/sys', '/proc/sysrq-trigger', '/proc/irq', '/proc/bus'];
