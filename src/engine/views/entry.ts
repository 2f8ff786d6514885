import type { Problem } from '../diagnostic.ts';
import type { ContentHash } from '../files/content.ts';
import type { StoredItem } from './stored-item.ts';

/** What the views know about one version of one file. */
export interface Entry {
  readonly path: string;
  readonly hash: ContentHash;
  /** For a broken file, its last good value. Absent outside the collections. */
  readonly item?: StoredItem | undefined;
  readonly problems?: readonly Problem[] | undefined;
}

export const isBroken = (entry: Entry): boolean =>
  entry.problems?.some(({ severity }) => severity === 'error') ?? false;

/** By code unit, which unlike a locale's order is the same on every device. */
export const inOrder = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);
