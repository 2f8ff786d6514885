import { existsSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Environment } from '../../brains/settings.ts';
import { entryAt, isIn, isInAny, realPath } from '../paths.ts';
import type { PrivatePlaces } from '../private-places.ts';
import { type Place, SYSTEM_PATH } from './sandbox.ts';
import { readable, systemPlaces } from './system.ts';

/** What an installation has beside its `bin` or `shims`. Its top folder is not shown: logins are kept there. */
const PARTS = [
  ...['bin', 'lib', 'lib64', 'libexec', 'include', 'share', 'shims', 'versions', 'version', 'installs'],
  ...['plugins', 'pyenv.d', 'rbenv.d', 'pyvenv.cfg', 'tools', 'ssl', 'jmods', 'release'],
];
/** These hold a whole language beside their `bin`, as told by one of its files. */
const WHOLE = ['pkg/tool', 'lib/jvm.cfg', 'conda-meta'];

export interface Toolchains {
  path: string;
  places: Place[];
}

/** What must be readable for the programs on the hub's PATH to run. Links in `writable` are never followed. */
export function toolchainsOf(env: Environment, kept: PrivatePlaces, writable: readonly string[]): Toolchains {
  const system = systemPlaces().map(({ path }) => path);
  const secret = [kept.data, kept.states, ...kept.logins, ...kept.keys];
  const isHomely = (path: string) => kept.homes.some((home) => home !== '/' && isIn(path, home));
  const isShown = (path: string) => isInAny(path, writable) || (isInAny(path, system) && !isHomely(path));
  const mayShow = (path: string) =>
    ![...kept.homes, ...secret].some((it) => isIn(it, path)) && !isInAny(path, secret);
  const shown = new Set<string>();

  const show = (given: string) => {
    const path = realPath(given);
    if (shown.has(given) || isInAny(given, writable) || !existsSync(path) || !mayShow(path)) return;
    if (isShown(given) && isShown(path)) return;
    shown.add(given);
    if (/^(\.?bin|shims)$/.test(basename(path))) showPrograms(path);
  };
  const showPrograms = (folder: string) => {
    for (const part of partsBeside(folder, kept.homes)) show(part);
    for (const target of linksIn(folder)) {
      const real = realPath(target);
      const entry = entryAt(real);
      if (!entry?.isFile() || !(entry.mode & 0o111) || isShown(real)) continue;
      const packages = /^.*?\/node_modules(?=\/)/.exec(real)?.[0];
      show(packages ?? (basename(dirname(real)) === 'bin' ? dirname(real) : real));
      if (target !== real) show(target);
    }
  };

  const folders = (env.PATH ?? '').split(delimiter).filter(isAbsolute);
  for (const folder of [...folders, ...SYSTEM_PATH.slice(0, 1)]) {
    show(resolve(folder));
    if (isShown(folder) && !isInAny(folder, writable)) showPrograms(realPath(folder));
  }
  // The programs in `.cargo/bin` only pass on to a toolchain of rustup's.
  if (shown.has(join(kept.home, '.cargo/bin'))) show(env.RUSTUP_HOME ?? join(kept.home, '.rustup'));
  return {
    path: [...new Set([...folders, ...SYSTEM_PATH])].join(delimiter),
    places: [...shown].flatMap(readable),
  };
}

function partsBeside(folder: string, homes: string[]): string[] {
  const top = dirname(folder);
  if (homes.includes(top) || top === '/') return [];
  if (basename(top) === '.local') return [join(top, 'lib')];
  if (WHOLE.some((sign) => existsSync(join(top, sign)))) return [top];
  return PARTS.map((name) => join(top, name));
}

function linksIn(folder: string): string[] {
  try {
    const links = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
    return links.map(({ name }) => resolve(folder, readlinkSync(join(folder, name))));
  } catch {
    return [];
  }
}
