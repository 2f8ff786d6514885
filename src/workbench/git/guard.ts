import { basename, dirname, join, relative, sep } from 'node:path';
import { entryAt, foldersBetween, isIn, isInAny } from '../paths.ts';
import { privatePlaces } from '../private-places.ts';
import type { Place } from '../sandbox/sandbox.ts';
import type { Site } from '../workbench.ts';
import { disarm, restore, shapeOf } from './disarm.ts';
import { findRepositories, repositoryOfWorktree } from './repositories.ts';
import { triggersOf } from './triggers.ts';

interface Survey {
  /** The roots, and the repository of each that is a linked worktree. */
  areas: string[];
  /** The repositories that were there before the work began. */
  known: Set<string>;
  triggers: string[];
  /** Of the checkout that shares its repository with a linked worktree. */
  foreign: string[];
}

/**
 * Keeps work from leaving behind a hook or a setting that the user's own git would run. What the user's
 * repositories have is read-only in the sandbox. What no mount can cover, a new file or a new repository,
 * is set aside afterwards.
 */
export class GitGuard {
  private surveying: Promise<Survey> | undefined;
  private shapes = new Map<string, string>();
  private isSwept = true;

  constructor(
    private readonly site: Site,
    private readonly roots: readonly string[],
  ) {}

  /** Called before a file tool writes there. */
  async forbids(path: string): Promise<boolean> {
    const { triggers, known } = await this.survey();
    this.isSwept = false;
    const names = relative(this.roots.find((root) => isIn(path, root)) ?? '', path).split(sep);
    const guarded = [...triggers, ...known].map((it) => it.toLowerCase());
    return names.some((name) => name.toLowerCase() === '.git') || isInAny(path.toLowerCase(), guarded);
  }

  /** Called before a command. A folder that is a place of its own cannot be moved away and replaced. */
  async places(): Promise<Place[]> {
    const { areas, triggers, foreign } = await this.survey();
    this.isSwept = false;
    this.shapes = new Map(triggers.map((path) => [path, shapeOf(path)]));
    const isPlain = (path: string) => shapeOf(path) === 'plain';
    const above = areas.flatMap((area) => triggers.flatMap((path) => foldersBetween(area, path)));
    const pinned = above.filter((path) => isPlain(path) && !isInAny(path, triggers));
    return [
      ...[...areas, ...pinned].map((path): Place => ({ path, access: 'write' })),
      ...[...triggers, ...foreign].filter(isPlain).map((path): Place => ({ path, access: 'read' })),
    ];
  }

  /** Resolves to the paths that it had to change. */
  async sweep(): Promise<string[]> {
    if (this.isSwept) return [];
    const { areas, known } = await this.survey();
    const restored = [...this.shapes].flatMap(([path, shape]) => restore(path, shape));
    this.shapes.clear();
    const { gitFolders } = await findRepositories(areas);
    this.isSwept = true;
    return [...restored, ...gitFolders.filter((folder) => !known.has(folder)).flatMap(disarm)];
  }

  private survey(): Promise<Survey> {
    this.surveying ??= (async () => {
      const { data, states } = privatePlaces(this.site);
      const shared = this.roots
        .flatMap((root) => repositoryOfWorktree(root) ?? [])
        .filter((path) => !isInAny(path, [data, states, ...this.roots]));
      const areas = [...this.roots, ...shared];
      const { gitFolders, pointers } = await findRepositories(areas);
      const known = gitFolders.filter((folder) => entryAt(join(folder, 'HEAD')));
      const triggers = [...pointers];
      for (const folder of known) {
        const own = basename(folder) === '.git' ? [dirname(folder)] : [];
        const trees = own.length > 0 && !shared.includes(folder) ? own : pointers.map(dirname);
        triggers.push(...(await triggersOf(folder, trees, this.site.env)));
      }
      return {
        ...{ areas, known: new Set(known) },
        triggers: [...new Set(triggers)].filter((path) => isInAny(dirname(path), areas)),
        foreign: shared.flatMap((folder) => [join(folder, 'HEAD'), join(folder, 'index')]),
      };
    })();
    return this.surveying;
  }
}
