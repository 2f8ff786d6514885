import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';

/** Every file below `root` but git's own, with each byte as one character. */
export function filesIn(root: string): Record<string, string> {
  const files: Record<string, string> = {};
  const walk = (folder: string) => {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const location = join(folder, entry.name);
      if (entry.isDirectory() && entry.name !== '.git') walk(location);
      else if (entry.isFile()) files[relative(root, location)] = readFileSync(location, 'latin1');
    }
  };
  walk(root);
  return files;
}
