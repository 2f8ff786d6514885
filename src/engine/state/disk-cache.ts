import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { hashOf } from '../files/content.ts';
import type { Cache } from './cache.ts';

const CHECKSUM_BYTES = 40;

/** One file for each entry. The checksum in front makes a torn write a missing entry. */
export function diskCache(folder: string): Cache {
  return {
    async read(name) {
      const stored = await readFile(join(folder, name)).catch(() => undefined);
      const bytes = stored?.subarray(CHECKSUM_BYTES);
      return bytes && stored?.toString('latin1', 0, CHECKSUM_BYTES) === hashOf(bytes) ? bytes : undefined;
    },
    async write(name, bytes) {
      await mkdir(folder, { recursive: true })
        .then(() => writeFile(join(folder, name), [hashOf(bytes), bytes]))
        .catch(() => {});
    },
  };
}
