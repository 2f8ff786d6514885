import { basename, dirname, join } from 'node:path';
import { isInAny } from '../paths.ts';
import { privatePlaces } from '../private-places.ts';
import type { Site } from '../workbench.ts';
import { checkoutAround, findRepositories, repositoryOfWorktree } from './repositories.ts';
import { gitSettings } from './settings.ts';
import { triggersOf } from './triggers.ts';

export interface Survey {
  /** The roots, and the repository of each that is a linked worktree. */
  areas: string[];
  /** The repositories that were there before the work began. */
  known: Set<string>;
  triggers: string[];
  /** Of the checkout that shares its repository with a linked worktree. */
  foreign: string[];
}

/** The user's repositories in and around the roots, as they are before any work. */
export async function survey(site: Site, roots: readonly string[]): Promise<Survey> {
  const { data, states } = privatePlaces(site);
  const shared = roots
    .flatMap((root) => repositoryOfWorktree(root) ?? [])
    .filter((path) => !isInAny(path, [data, states, ...roots]));
  const areas = [...roots, ...shared];
  const { gitFolders, pointers } = await findRepositories(areas);
  const around = roots.flatMap((root) => checkoutAround(root) ?? []).map((top) => join(top, '.git'));
  const everywhere = await gitSettings(site.env, ['--global', '--includes'], '^core[.]hookspath$');
  const triggers = [...pointers];
  for (const folder of [...gitFolders, ...around]) {
    const trees = [...(basename(folder) === '.git' ? [folder] : []), ...pointers].map(dirname);
    triggers.push(...(await triggersOf(folder, trees, everywhere, site.env)));
  }
  return {
    ...{ areas, known: new Set(gitFolders) },
    triggers: [...new Set(triggers)].filter((path) => isInAny(dirname(path), areas)),
    foreign: shared.flatMap((folder) => [join(folder, 'HEAD'), join(folder, 'index')]),
  };
}
