import type { ContentHash } from './content.ts';
import { nameOf } from './paths.ts';

interface Placed {
  path: string;
  hash: ContentHash;
}

/** Maps new paths to missing ones of the same content, by preference those of the same name. */
export function pairRenames(created: Placed[], missing: Placed[]): Map<string, string> {
  const renames = new Map<string, string>();
  const free = new Set(created.length > 0 ? missing : []);
  for (const keyOf of [(file: Placed) => `${file.hash}/${nameOf(file.path)}`, (file: Placed) => file.hash]) {
    const sources = new Map<string, Placed[]>();
    for (const file of free) sources.get(keyOf(file))?.push(file) ?? sources.set(keyOf(file), [file]);
    for (const file of created) {
      const source = renames.has(file.path) ? undefined : sources.get(keyOf(file))?.pop();
      if (!source) continue;
      renames.set(file.path, source.path);
      free.delete(source);
    }
  }
  return renames;
}
