import { hostname } from 'node:os';
import type { Brain } from './brain.ts';
import type { Inspection } from './cli/inspect.ts';
import type { BrainSettings } from './settings.ts';

/** A brain that thinks on another machine. Its URL, command and key stay there. */
export interface LentBrain extends Brain {
  readonly settings: Pick<BrainSettings, 'name' | 'kind' | 'model'>;
  inspect(): Promise<Inspection>;
}

/** Another machine. While it is offline it has no `brains`. */
export interface Lender {
  name: string;
  brains: LentBrain[] | undefined;
}

export const HERE = Symbol('this device');

/** Where to look for an entry of an agent's list, given what follows its `@`. A text says why not there. */
export type Lenders = (machine: string | undefined) => (Lender | typeof HERE | string)[];

/** For a device by itself. */
export const alone: Lenders = (machine = 'local') =>
  ['local', hostname(), hostname().split('.')[0] ?? ''].some((name) => same(name, machine))
    ? [HERE]
    : [`turns run on ${hostname()}, with the brains of that machine.`];

/** Reads an entry such as `api:work@laptop`. */
export function partsOf(entry: string): { apiOnly: boolean; name: string; machine: string | undefined } {
  const [, api, name = '', machine] = /^(api:\s*)?(.*?)(?:\s*@\s*(.+))?$/is.exec(entry.trim()) ?? [];
  return { apiOnly: api !== undefined, name, machine };
}

const folded = (name: string) => name.trim().normalize().toLowerCase();

export const same = (a: string, b: string): boolean => folded(a) === folded(b);
