import { CrewfoldError } from '../errors.ts';
import { MAX_PATH_DEPTH } from '../limits.ts';

// Every spelling under which Windows or macOS would open `.git`.
const GIT_FOLDER = /^(\.git|git~1)[. ]*(:.*)?$/i;
const IGNORED_BY_MACOS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
/** Most paths are like this, and need no closer look. */
const PLAIN = /^\w[\w .-]*(?:\/\w[\w .-]*){0,8}$/;

/** Why `path` cannot name a file in the folder, if it cannot. Paths are relative, with `/` between names. */
export function pathFault(path: string): string | undefined {
  if (PLAIN.test(path)) return undefined;
  const names = path.split('/');
  if (path === '') return 'it is empty';
  if (names[0] === '' || names.includes('..')) return 'it leads out of the folder';
  if (names.includes('') || names.includes('.')) return 'it has an empty or "." part';
  if (/[\\\0]|\p{Surrogate}/u.test(path)) return 'it holds a backslash or a character that no name can hold';
  if (names.some((name) => GIT_FOLDER.test(name.replace(IGNORED_BY_MACOS, '')))) return 'it enters .git';
  if (names.length > MAX_PATH_DEPTH) return `it is more than ${MAX_PATH_DEPTH} folders deep`;
  return undefined;
}

export function checkedPath(path: string): string {
  const fault = pathFault(path);
  if (fault)
    throw new CrewfoldError('usage', 'bad-path', `${JSON.stringify(path)} cannot be used: ${fault}.`);
  return path;
}

/** The folder itself is `''`. */
export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export const pathIn = (folder: string, name: string): string => (folder === '' ? name : `${folder}/${name}`);

export const isWithin = (folder: string, path: string): boolean =>
  folder === '' || path === folder || path.startsWith(`${folder}/`);

/** `a` and `a/b` for `a/b/c`. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let at = path.indexOf('/'); at !== -1; at = path.indexOf('/', at + 1)) folders.push(path.slice(0, at));
  return folders;
}
