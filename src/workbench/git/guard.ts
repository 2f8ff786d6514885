import { join, relative, sep } from 'node:path';
import { entryAt, foldersBetween, isIn, isInAny } from '../paths.ts';
import type { Place } from '../sandbox/sandbox.ts';
import type { Site } from '../workbench.ts';
import { disarm, restore, shapeOf } from './disarm.ts';
import { findRepositories } from './repositories.ts';
import { type Survey, survey } from './survey.ts';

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
    const { gitFolders, headless } = await findRepositories(areas);
    this.isSwept = true;
    const made = gitFolders.filter((folder) => !known.has(folder));
    const borrows = made.some((folder) => entryAt(join(folder, 'commondir')));
    return [...restored, ...[...made, ...(borrows ? headless : [])].flatMap(disarm)];
  }

  private survey(): Promise<Survey> {
    this.surveying ??= survey(this.site, this.roots);
    return this.surveying;
  }
}
