import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { bytesOf, hashOf } from './content.ts';
import { ifPresent } from './disk-tree.ts';
import type { Leftover } from './file-store.ts';

const keyOf = (path: string) => hashOf(bytesOf(path));

/**
 * Gives a replaced file a name in device state while it is followed, so that what is written to it outlives a
 * crash. The name says which path it had and what of it has been taken in.
 */
export class KeptNames {
  /** Those from before this process. */
  private readonly left: string[];

  constructor(private readonly folder: string) {
    this.left = ifPresent(() => readdirSync(folder)) ?? [];
  }

  /** Moves the file here and returns where it is. On another disk that cannot be done, and it loses its name. */
  keep(location: string, path: string, { hash, size }: { hash: string; size: number }): string | undefined {
    const kept = join(this.folder, [keyOf(path), size, hash, randomUUID()].join('.'));
    try {
      mkdirSync(this.folder, { recursive: true });
      renameSync(location, kept);
      return kept;
    } catch {
      ifPresent(() => unlinkSync(location));
      return undefined;
    }
  }

  /** The files that a killed process was following and that have been written to. The others are removed. */
  *leftovers(paths: Iterable<string>): Generator<Leftover> {
    let pathsByKey: Map<string, string> | undefined;
    for (const name of this.left.splice(0)) {
      const [key = '', size, hash] = name.split('.');
      const after = readFileSync(join(this.folder, name));
      const forget = () => rmSync(join(this.folder, name), { force: true });
      if (hashOf(after) === hash) {
        forget();
        continue;
      }
      pathsByKey ??= new Map([...paths].map((path) => [keyOf(path), path]));
      const start = after.subarray(0, Number(size));
      yield { path: pathsByKey.get(key), before: hashOf(start) === hash ? start : undefined, after, forget };
    }
  }
}
