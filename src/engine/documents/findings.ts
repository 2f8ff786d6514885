import { MAX_NESTING, MAX_WARNINGS } from './limits.ts';

/** A problem whose line has not been looked up yet. */
export interface Finding {
  offset: number;
  code: string;
  message: string;
}

/** Ends the reading of one file. It never leaves this folder: callers get a `Problem`. */
export class Unreadable extends Error implements Finding {
  override readonly name = 'Unreadable';

  constructor(
    readonly offset: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function warn(warnings: Finding[], offset: number, code: string, message: string): void {
  if (warnings.length < MAX_WARNINGS) warnings.push({ offset, code, message });
}

export function nestedTooDeep(offset: number): Unreadable {
  return new Unreadable(
    offset,
    'nested-too-deep',
    `values are nested more than ${MAX_NESTING} deep; flatten them`,
  );
}

/** Names a key in a message, which stays short whatever the file holds. */
export function named(key: string): string {
  return JSON.stringify(key.length > 40 ? `${key.slice(0, 40)}…` : key);
}
