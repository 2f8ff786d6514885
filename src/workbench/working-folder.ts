import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { CrewfoldError } from '../engine/errors.ts';
import type { Site } from './workbench.ts';

/** The folder with links resolved. Throws if no work may be done there. */
export function workingFolder(site: Site, path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new CrewfoldError('not-found', 'no-folder', `There is no folder ${path}.`);
  const folder = realpathSync(path);
  if (folder === dirname(folder) || [site.env.HOME ?? homedir(), site.data, site.state].includes(folder))
    throw new CrewfoldError('failed', 'folder-too-wide', `${path} is too much for one task.`);
  return folder;
}
