import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { foldersAbove, nameOf, parentOf, pathIn } from '../../../engine/files/paths.ts';
import { isSameName } from '../../settings/lists.ts';
import type { Team } from '../../team.ts';
import type { Fact } from '../fact.ts';

export const fold = (path: string): string => path.normalize('NFC').toLowerCase();

/** Changes of spacing and line ends make no new key. */
export const keyOf = (...parts: string[]): string =>
  createHash('sha256')
    .update(parts.map((part) => part.normalize('NFC').replace(/\s+/g, ' ').trim()).join('\0'))
    .digest('base64url')
    .slice(0, 10);

/** Knows a copy of a fact's own file, which has no key in it. */
export const keyOfFile = ({ path, text }: Pick<Fact, 'path' | 'text'>): string =>
  keyOf(fold(nameOf(path)), text);

/** Facts by key. A fact counts for everyone, except that one agent's private fact is not another's. */
export class Known {
  private readonly byKey = new Map<string, Pick<Fact, 'path' | 'private'>[]>();

  constructor(team: Team) {
    for (const fact of team.views.collection('facts').list())
      for (const key of [keyOfFile(fact), ...(fact.imported ?? [])]) this.add(key, fact);
  }

  add(key: string, fact: Pick<Fact, 'path' | 'private'>): void {
    if (!this.byKey.get(key)?.push(fact)) this.byKey.set(key, [fact]);
  }

  pathOf(key: string, agent: string | undefined): string | undefined {
    const counts = (owner?: string) => agent === undefined || owner === undefined || isSameName(agent, owner);
    return this.byKey.get(key)?.find((fact) => counts(fact.private))?.path;
  }
}

/** Hands out paths that are free also on a disk that ignores letter case. */
export class Places {
  private readonly files = new Set<string>();
  private readonly folders = new Map<string, string>();

  constructor(team: Team) {
    for (const path of team.queue.files.keys()) this.note(path);
  }

  claim(wanted: string): string {
    let folder = '';
    for (const name of parentOf(wanted).split('/')) {
      let path = pathIn(folder, name);
      while (this.files.has(fold(path))) path += '-2';
      folder = this.folders.get(fold(path)) ?? path;
    }
    const { name, ext } = posix.parse(nameOf(wanted));
    let path = pathIn(folder, name + ext);
    for (let number = 2; this.files.has(fold(path)) || this.folders.has(fold(path)); number++)
      path = pathIn(folder, `${name}-${number}${ext}`);
    this.note(path);
    return path;
  }

  private note(path: string): void {
    this.files.add(fold(path));
    for (const folder of foldersAbove(path)) this.folders.set(fold(folder), folder);
  }
}
