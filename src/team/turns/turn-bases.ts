import type { Change } from '../../engine/changes/change.ts';
import type { Content } from '../../engine/files/content.ts';
import { isWithin } from '../../engine/files/paths.ts';

/** What a turn's writes are merged from: the version last shown to it or written by it, else the one at its start. */
export class TurnBases {
  private readonly bases = new Map<string, Content | undefined>();

  /** Only facts and the files in `writable` can be written whole, so only theirs are kept. */
  constructor(private readonly writable: string) {}

  /** Call with every change made while the turn runs. */
  saw({ files }: Change): void {
    for (const { path, before } of files) if (!this.bases.has(path)) this.set(path, before);
  }

  set(path: string, content: Content | undefined): void {
    if (isWithin(this.writable, path) || isWithin('memory', path)) this.bases.set(path, content);
  }

  get(path: string, current: Content | undefined): Content | undefined {
    return this.bases.has(path) ? this.bases.get(path) : current;
  }
}
