import { statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute } from 'node:path';
import { CrewfoldError, codeOf } from '../engine/errors.ts';
import { isIn, isInAny, realPath } from './paths.ts';
import { privatePlaces } from './private-places.ts';
import type { Site } from './workbench.ts';

const SYSTEM_TREES = [
  ...['/bin', '/sbin', '/lib', '/lib32', '/lib64', '/usr', '/etc', '/boot', '/dev', '/proc', '/sys', '/run'],
  ...['/nix', '/snap', '/var/spool', '/System', '/Library', '/Applications', '/opt/homebrew'],
];
/** People keep projects below these, but each as a whole is the system's, or everyone's. */
const SHARED = [
  ...['/tmp', '/var', '/var/tmp', '/var/lib', '/var/log', '/var/cache', '/opt', '/srv', '/mnt', '/media'],
  ...['/home', '/Users', '/Volumes', '/usr/src', '/usr/local/src', '/usr/home', '/run/media'],
];
const NARROWER = 'Name the one folder that the work needs.';

/** The folder with links resolved. Throws if no work may be done there. */
export function workingFolder(site: Site, path: string): string {
  const folder = permittedFolder(site, path);
  let isFolder: boolean;
  try {
    isFolder = statSync(folder).isDirectory();
  } catch (error) {
    const isMissing = ['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '');
    const message = isMissing
      ? `There is no folder ${path}.`
      : `${path} cannot be opened (${codeOf(error)}).`;
    throw new CrewfoldError('not-found', 'no-folder', message);
  }
  if (!isFolder) throw new CrewfoldError('failed', 'not-a-folder', `${path} is a file, not a folder.`);
  return folder;
}

/** As `workingFolder`, for one that may still have to be made. */
export function permittedFolder(site: Site, path: string): string {
  if (!isAbsolute(path)) {
    const message = `The working folder "${path}" is not a full path. Give it from the root, with no ~.`;
    throw new CrewfoldError('failed', 'folder-not-absolute', message);
  }
  const folder = realPath(path);
  const fault = isScratch(site, folder) ? undefined : faultOf(site, folder);
  if (!fault) return folder;
  const named = folder === path ? path : `${path} (${folder})`;
  throw new CrewfoldError('failed', fault[0], `${named} cannot be a working folder: ${fault[1]}`);
}

export const isScratch = (site: Site, folder: string): boolean =>
  isIn(dirname(folder), realPath(site.scratch));

function faultOf(site: Site, folder: string): [code: string, cause: string] | undefined {
  const { homes, data, states, logins, keys } = privatePlaces(site);
  const wide = (cause: string): [string, string] => ['folder-too-wide', `${cause}. ${NARROWER}`];
  const holds = (path: string) => isIn(path, folder);
  if (folder === dirname(folder)) return wide('it is the whole file system');
  if (homes.includes(folder)) return wide('it is the home folder');
  if (homes.some(holds)) return wide('it contains the home folder');
  if (isIn(folder, data))
    return ['folder-is-private', 'only the hub changes the data folder. Name a folder outside it.'];
  if (isIn(folder, states))
    return ['folder-is-private', 'the state folder holds tokens and the vault. Name a folder outside it.'];
  if (isSystem(folder)) return wide('it is a system folder');
  if (holds(data)) return wide(`it contains the data folder ${data}`);
  if (holds(states)) return wide(`it contains the state folder ${states}`);
  const secret = [...logins, ...keys].find(holds);
  return secret === undefined ? undefined : wide(`${secret} is where logins or keys are kept`);
}

function isSystem(folder: string): boolean {
  const real = (paths: string[]) => paths.map((path) => realPath(path));
  const shared = real([...SHARED, tmpdir()]);
  return shared.includes(folder) || (isInAny(folder, real(SYSTEM_TREES)) && !isBelowShared(folder, shared));
}

/** `/var/spool` is below `/var` too, so only a shared folder within a system tree counts. */
const isBelowShared = (folder: string, shared: string[]) =>
  isInAny(
    folder,
    shared.filter((path) => isInAny(path, SYSTEM_TREES)),
  );
