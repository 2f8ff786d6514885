import type { Change } from '../changes/change.ts';

/** From this many on, deletions may be the start of an `rm -r`, and wait until no more come. */
const SEVERAL = 3;
const QUIET_MS = 300;
const MANY = 100;

export const isMassDeletion = (deleted: number, total: number): boolean =>
  deleted >= SEVERAL && (deleted >= 0.9 * total || (deleted >= MANY && deleted > total / 2));

/** Keeps an emptied folder, or a mass deletion, from emptying the other devices before anyone is asked. */
export class DeletionGuard {
  private lastAt = -Infinity;

  /** Returns how many files the change deletes. */
  saw({ files }: Change): number {
    const deleted =
      files.filter((file) => !file.after && !file.leftOut).length - files.filter((file) => file.from).length;
    if (deleted > 0) this.lastAt = performance.now();
    return deleted;
  }

  /** What to do about `deleted` files that the other side still has, of `total`. */
  verdict(deleted: number, total: number): 'send' | 'wait' | 'ask' {
    if (deleted < SEVERAL) return 'send';
    if (isMassDeletion(deleted, total)) return 'ask';
    return performance.now() - this.lastAt < QUIET_MS ? 'wait' : 'send';
  }
}

export const DELETIONS_RECHECK_MS = QUIET_MS / 4;

export const questionAbout = (deleted: number): string =>
  `${deleted} files, most of the folder, are gone from this device, and the others still have them. ` +
  'Run `crewfold deletions confirm` to delete them everywhere, or `crewfold deletions restore` to get them back.';
