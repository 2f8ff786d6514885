import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt, realPath } from '../paths.ts';
import type { Place } from './sandbox.ts';

/** Programs, and what they need to run. Sockets and people's files are kept elsewhere. */
const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/nix/store'],
  ...['/gnu/store', '/var/lib/dpkg', '/var/cache/fontconfig', '/sys/devices/system/cpu'],
  ...['/home/linuxbrew/.linuxbrew', '/etc/resolv.conf'],
];
/** Not the whole of /System, which has the data volume below it. */
const MACOS = [
  ...['/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot/Cryptexes', '/Library/Apple'],
  ...['/Library/Developer', '/Library/Frameworks', '/Library/Java', '/Applications', '/var/select'],
  ...['/var/db/dyld', '/var/db/timezone', '/var/db/xcode_select_link'],
];

export function systemPlaces(): Place[] {
  return [...SYSTEM, ...(process.platform === 'darwin' ? MACOS : [])].filter(existsSync).flatMap(readable);
}

/** A path that is reached through a link is shown both ways. */
export function readable(path: string): Place[] {
  const real = realPath(path);
  const link: Place[] = real === path ? [] : [{ path, access: 'link', from: real }];
  return [{ path: real, access: 'read' }, ...link];
}

/** Root owns the machine's keys and password hashes, and needs no capability to read them. */
export function rootsSecrets(folder = realPath('/etc')): string[] {
  if (process.getuid?.() !== 0) return [];
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const entry = entryAt(path);
    if (!entry || entry.isSymbolicLink()) return [];
    if (!(entry.mode & 0o004)) return [path];
    return entry.isDirectory() ? rootsSecrets(path) : [];
  });
}
