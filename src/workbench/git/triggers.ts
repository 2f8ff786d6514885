import { readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Environment } from '../../brains/settings.ts';
import { entryAt, realPath } from '../paths.ts';
import { smallFile } from './repositories.ts';
import { gitSettings } from './settings.ts';

export const SETTINGS_FILES = ['config', 'config.worktree'];
const NAMING_FILES = String.raw`^(core\.(hookspath|fsmonitor)|include(if\..*)?\.path)$`;

/** The paths by which git, run in this repository, can be made to run a program. They need not exist. */
export async function triggersOf(gitFolder: string, trees: string[], env: Environment): Promise<string[]> {
  const settings = new Set(SETTINGS_FILES.map((name) => join(gitFolder, name)));
  const hooks = [join(gitFolder, 'hooks')];
  for (const file of settings) {
    if (!/hookspath|fsmonitor|include/i.test(smallFile(realPath(file)) ?? '')) continue;
    for (const [name, given] of await gitSettings(env, ['--file', file], NAMING_FILES)) {
      const value = given.replace(/^~(?=\/)/, () => env.HOME ?? '');
      if (name.startsWith('include')) settings.add(resolve(realPath(dirname(file)), value));
      else if (!/^(|true|false)$/.test(value)) hooks.push(...trees.map((tree) => resolve(tree, value)));
    }
  }
  // Husky's hooks are stubs in `.husky/_` that run the scripts beside that folder.
  const scripts = hooks.map((path) => (basename(path) === '_' ? dirname(path) : path));
  const paths = [...settings, join(gitFolder, 'commondir'), ...scripts, ...scripts.flatMap(filesIn)];
  return paths.flatMap((path) => [path, realPath(path)]);
}

export function filesIn(folder: string): string[] {
  if (!entryAt(realPath(folder))?.isDirectory()) return [];
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}
