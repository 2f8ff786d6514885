/** What a door makes of an error: `usage` is exit code 2 and HTTP 400, the rest exit code 1. */
export type ErrorKind = 'usage' | 'not-found' | 'conflict' | 'unavailable' | 'failed';

/** A failure that the user can act on. The code is stable; the message names the cause and a way out. */
export class CrewfoldError extends Error {
  override readonly name = 'CrewfoldError';

  constructor(
    readonly kind: ErrorKind,
    readonly code: string,
    message: string,
    /** Plain data for programs, such as both sides of an overlap. */
    readonly details?: unknown,
  ) {
    super(message);
  }
}

/** The code of a system or Crewfold error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
