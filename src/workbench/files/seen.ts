import { lstatSync } from 'node:fs';

function stampOf(path: string): string | undefined {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  return stats?.isFile() && stats.size > 0 ? [stats.ino, stats.size, stats.mtimeNs].join() : undefined;
}

/** The versions of files that the model knows. No undo covers a working folder, so it replaces no other. */
export class Seen {
  private readonly stamps = new Map<string, string | undefined>();

  /** Call it before a read, so that a save in between counts as unseen. */
  note(path: string): void {
    this.stamps.set(path, stampOf(path));
  }

  /** Also of a file that is missing or empty, which has nothing to lose. */
  knows(path: string): boolean {
    const stamp = stampOf(path);
    return stamp === undefined || stamp === this.stamps.get(path);
  }

  require(path: string, name: string): void {
    if (this.knows(path)) return;
    const cause = this.stamps.has(path)
      ? 'has changed since you read it'
      : 'exists, and you have not read it';
    throw new Error(`${name} ${cause}. Read it first, and keep what others have written in it.`);
  }
}
