import { renameSync } from 'node:fs';
import { createRequire } from 'node:module';
import { ifPresent, lstatIfPresent } from './disk-tree.ts';

const WINDOWS = process.platform === 'win32';
let native: { swapSync(a: string, b: string): void } | undefined;

/**
 * Swaps two files' names in one step, so that whatever was replaced can still be looked at. Returns false, and
 * does nothing, where the system or the disk cannot.
 */
export function exchange(a: string, b: string): boolean {
  // There the library swaps by three renames, between which the file is missing.
  if (WINDOWS) return false;
  try {
    native ??= createRequire(import.meta.url)('fs-native-extensions');
    native?.swapSync(a, b);
    return true;
  } catch {
    return false;
  }
}

/**
 * Someone else's rename holds the folder's lock while it flushes, and until it ends `lstat` still shows the old
 * file. Renaming a file to itself changes nothing, but waits for that lock.
 */
export function isStill(location: string, inode: number): boolean {
  if (!WINDOWS) ifPresent(() => renameSync(location, location));
  return lstatIfPresent(location)?.ino === inode;
}
