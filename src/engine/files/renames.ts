import { type ContentHash, hashOf } from './content.ts';
import { nameOf } from './paths.ts';

interface Placed {
  path: string;
  hash: ContentHash;
}

const EMPTY = hashOf(new Uint8Array());
const byName = ({ hash, path }: Placed) => `${hash}/${nameOf(path)}`;
/** All empty files are alike, so their content alone pairs nothing. */
const byContent = ({ hash, path }: Placed) => (hash === EMPTY ? path : hash);

/** Maps new paths to missing ones of the same content, by preference those of the same name. */
export function pairRenames(created: Placed[], missing: Placed[]): Map<string, string> {
  const renames = new Map<string, string>();
  const free = new Set(created.length > 0 ? missing : []);
  for (const keyOf of [byName, byContent]) {
    const sources = new Map<string, Placed[]>();
    for (const file of [...free].reverse())
      sources.get(keyOf(file))?.push(file) ?? sources.set(keyOf(file), [file]);
    for (const file of created) {
      const source = renames.has(file.path) ? undefined : sources.get(keyOf(file))?.pop();
      if (!source) continue;
      renames.set(file.path, source.path);
      free.delete(source);
    }
  }
  return renames;
}
