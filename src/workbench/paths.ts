import { lstatSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

const MOST_LINKS = 40;

/** Whether it is the folder itself, or lies below it. */
export const isIn = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

export const isInAny = (path: string, folders: readonly string[]): boolean =>
  folders.some((folder) => isIn(path, folder));

/** Of the path itself, not of what it links to. Nothing if it is missing or out of reach. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** Where a path leads, with the disk's own letter case. It need not exist, nor need the target of a link. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (path === dirname(path)) return path;
    const parent = realPath(dirname(path), links);
    const real = join(parent, basename(path));
    const leadsOn = links < MOST_LINKS && entryAt(real)?.isSymbolicLink();
    return leadsOn ? realPath(resolve(parent, readlinkSync(real)), links + 1) : real;
  }
}

/** The folders that lie between the two, outermost first. */
export function foldersBetween(folder: string, path: string): string[] {
  const parent = dirname(path);
  return parent !== folder && isIn(parent, folder) ? [...foldersBetween(folder, parent), parent] : [];
}
