import { constants, type Dirent, readFileSync } from 'node:fs';
import { access, chmod, readdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf } from '../../engine/errors.ts';
import { entryAt, realPath } from '../paths.ts';

const AT_ONCE = 32;
const SMALL_BYTES = 1024 * 1024;

export interface Found {
  /** Whatever git would take for a repository's own folder, under any name. */
  gitFolders: string[];
  /** The files and links named `.git`, which say where that folder is. */
  pointers: string[];
}

export async function findRepositories(roots: readonly string[]): Promise<Found> {
  const found: Found = { gitFolders: [], pointers: [] };
  const waiting = [...roots];
  const visit = async (folder: string) => {
    const entries = await entriesIn(folder);
    const names = new Set(entries.map(({ name }) => name.toLowerCase()));
    const has = (...wanted: string[]) => wanted.every((name) => names.has(name));
    if (has('objects', 'refs') || has('head', 'commondir')) found.gitFolders.push(folder);
    for (const entry of entries) {
      if (entry.isDirectory()) waiting.push(join(folder, entry.name));
      else if (entry.name.toLowerCase() === '.git') found.pointers.push(join(folder, entry.name));
    }
  };
  while (waiting.length > 0) await Promise.all(waiting.splice(-AT_ONCE).map(visit));
  return found;
}

/** Git finds its files in a folder that can be entered but not listed, so such a folder is opened. */
async function entriesIn(folder: string): Promise<Dirent[]> {
  const list = () => readdir(folder, { withFileTypes: true });
  try {
    return await list().catch(async (error) => {
      if (codeOf(error) !== 'EACCES') throw error;
      await access(folder, constants.X_OK);
      await chmod(folder, (entryAt(folder)?.mode ?? 0) | 0o500);
      return list();
    });
  } catch {
    return [];
  }
}

/** Nothing for a link, a FIFO or a file too large to be one of git's settings. */
export function smallFile(path: string): string | undefined {
  const entry = entryAt(path);
  try {
    return entry?.isFile() && entry.size <= SMALL_BYTES ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

function targetOf(file: string): string | undefined {
  const named = smallFile(file)?.replace(/^gitdir: /, '');
  return named ? realPath(resolve(dirname(file), named.trim())) : undefined;
}

/** The repository of a linked worktree. It must name the worktree in turn, which no task there can forge. */
export function repositoryOfWorktree(folder: string): string | undefined {
  const pointer = join(folder, '.git');
  const own = targetOf(pointer);
  if (!own || basename(dirname(own)) !== 'worktrees' || targetOf(join(own, 'gitdir')) !== pointer) return;
  const common = dirname(dirname(own));
  return targetOf(join(own, 'commondir')) === common ? common : undefined;
}
