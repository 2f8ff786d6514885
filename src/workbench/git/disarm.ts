import { randomBytes } from 'node:crypto';
import { chmodSync, readlinkSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { entryAt, realPath } from '../paths.ts';
import { smallFile } from './repositories.ts';
import { harmlessSettings } from './settings.ts';
import { filesIn, SETTINGS_FILES } from './triggers.ts';

const LINK = 'link to ';
const ASIDE = '.set-aside';

/** `missing`, `plain` or `link to <target>`. What lies behind a link is guarded under its real path. */
export function shapeOf(path: string): string {
  const entry = realPath(dirname(path)) === dirname(path) ? entryAt(path) : undefined;
  if (!entry) return 'missing';
  return entry.isSymbolicLink() ? LINK + readlinkSync(path) : 'plain';
}

/** Sets aside what has taken the place of a link, or of nothing. Returns the paths that it changed. */
export function restore(path: string, shape: string): string[] {
  if (shape === 'plain' || shapeOf(path) === shape) return [];
  if (entryAt(path)) setAside(path);
  if (shape.startsWith(LINK)) symlinkSync(shape.slice(LINK.length), path);
  return [path];
}

/** Switches off the hooks of a repository that the work made, and the settings that could run a program. */
export function disarm(gitFolder: string): string[] {
  const changed: string[] = [];
  const hooks = join(gitFolder, 'hooks');
  const isLive = (path: string) => !basename(path).includes('.');
  const isFolder = entryAt(hooks)?.isDirectory();
  for (const path of isFolder ? filesIn(hooks).filter(isLive) : entryAt(hooks) ? [hooks] : []) {
    setAside(path);
    changed.push(path);
  }
  for (const path of SETTINGS_FILES.map((name) => join(gitFolder, name))) {
    const [entry, text] = [entryAt(path), smallFile(path)];
    if (!entry || entry.isDirectory() || (text !== undefined && text === harmlessSettings(text))) continue;
    setAside(path);
    if (text !== undefined) writeFileSync(path, harmlessSettings(text), { flag: 'wx' });
    changed.push(path);
  }
  return changed;
}

/** Nothing is deleted, since the user may have made it meanwhile. */
function setAside(path: string): void {
  const { mode = 0o700 } = entryAt(dirname(path)) ?? {};
  if (!(mode & 0o200)) chmodSync(dirname(path), mode | 0o200);
  renameSync(
    path,
    entryAt(path + ASIDE) ? `${path}.${randomBytes(4).toString('hex')}${ASIDE}` : path + ASIDE,
  );
}
