import type { Entry, FileStore } from './file-store.ts';
import { foldersAbove, nameOf, parentOf } from './paths.ts';

export const fold = (path: string) => (/^[ -~]*$/.test(path) ? path : path.normalize('NFC')).toLowerCase();

/** Finds paths that macOS and Windows take for one: those that differ only in letter case or Unicode form. */
export class Spellings {
  /** Most paths are their own folded form, and need no entry. */
  private readonly unusual = new Map<string, Set<string>>();

  constructor(private readonly has: (path: string) => boolean) {}

  add(path: string): void {
    const key = fold(path);
    if (key !== path) this.unusual.set(key, (this.unusual.get(key) ?? new Set<string>()).add(path));
  }

  delete(path: string): void {
    const key = fold(path);
    const paths = this.unusual.get(key);
    if (paths?.delete(path) && paths.size === 0) this.unusual.delete(key);
  }

  /** The other known spellings of `path`. */
  twinsOf(path: string): string[] {
    const key = fold(path);
    return [...(this.unusual.get(key) ?? []), ...(this.has(key) ? [key] : [])].filter(
      (twin) => twin !== path,
    );
  }
}

/** Returns a test of whether a path exists under just that spelling. It lists each folder once. */
export function spellingTest(store: FileStore): (path: string) => Promise<boolean> {
  const listings = new Map<string, Promise<Map<string, Entry>>>();
  return async (path) => {
    for (const step of [...foldersAbove(path), path]) {
      const listing = listings.get(parentOf(step)) ?? store.list(parentOf(step));
      listings.set(parentOf(step), listing);
      if (!(await listing).has(nameOf(step))) return false;
    }
    return true;
  };
}

const RESERVED = /^(con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³]) *(\..*)?$/i;

/** Why Windows cannot hold this path, if it cannot. Left to itself it would write somewhere else, or nowhere. */
export function windowsFault(path: string): string | undefined {
  const names = path.split('/');
  if (/[<>:"|?*]/.test(path) || [...path].some((sign) => sign < ' ')) {
    return 'on Windows a name cannot hold < > : " | ? * or a control character';
  }
  if (names.some((name) => /[. ]$/.test(name))) return 'on Windows a name cannot end with a dot or a space';
  return names.some((name) => RESERVED.test(name)) ? 'on Windows that is the name of a device' : undefined;
}
