import { CrewfoldError, codeOf, messageOf } from '../errors.ts';

const FULL = ['disk-full', 'the disk is full; free some space and try again'] as const;
const DENIED = ['no-permission', 'this user has no permission for it'] as const;
const BLOCKED = ['path-taken', 'a file and a folder would need the same name'] as const;

const CAUSES: Record<string, readonly [code: string, cause: string]> = {
  ENOSPC: FULL,
  EDQUOT: FULL,
  EACCES: DENIED,
  EPERM: DENIED,
  ENOTDIR: BLOCKED,
  EISDIR: BLOCKED,
  ENOTEMPTY: BLOCKED,
  EEXIST: BLOCKED,
  EROFS: ['read-only', 'the disk is read-only'],
  ENAMETOOLONG: ['bad-path', 'the name is too long for this disk'],
};

/** Turns a system error into one that names the file and the cause. */
export function diskError(action: string, path: string, error: unknown): CrewfoldError {
  if (error instanceof CrewfoldError) return error;
  const [code, cause] = CAUSES[codeOf(error) ?? ''] ?? ['disk-error', messageOf(error)];
  return new CrewfoldError('failed', code, `Cannot ${action} ${path}: ${cause}.`);
}
