import { appendFileSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { signature } from './commit.ts';
import { readText, remove, type Scratch, statOf, unlessMissing } from './durable.ts';
import { type Locks, lockedOut } from './locks.ts';
import { damaged, isObjectId, type ObjectId } from './object.ts';

export type Head = { readonly branch: string } | { readonly commit: ObjectId };

const BRANCHES = 'refs/heads/';
const LOCK_WAIT_MS = 1000;

export class Refs {
  private readonly headPath: string;

  constructor(
    private readonly gitDir: string,
    private readonly scratch: Scratch,
    private readonly locks: Locks,
  ) {
    this.headPath = join(gitDir, 'HEAD');
  }

  /** `undefined` if there is no repository. */
  head(): Head | undefined {
    const text = readText(this.headPath)?.trim() ?? '';
    if (isObjectId(text)) return { commit: text };
    const branch = /^ref:\s*refs\/heads\/(.+)$/.exec(text)?.[1];
    return branch && !branch.includes('..') ? { branch } : undefined;
  }

  /** `undefined` for a branch that has no commit. */
  tipOf(branch: string): ObjectId | undefined {
    return this.lookUp(BRANCHES + branch);
  }

  /** By its full name, such as `refs/remotes/host/main`. */
  lookUp(ref: string): ObjectId | undefined {
    const loose = readText(join(this.gitDir, ref))?.trim();
    if (loose !== undefined) {
      if (isObjectId(loose)) return loose;
      throw damaged(`${ref.replace(BRANCHES, 'branch ')} does not name a commit`);
    }
    const packed = readText(join(this.gitDir, 'packed-refs')) ?? '';
    const at = packed.indexOf(` ${ref}\n`);
    return at < 0 ? undefined : packed.slice(at - 40, at);
  }

  /** Whether the branch is there, even if damaged. */
  has(branch: string): boolean {
    return statOf(this.pathOf(branch))?.isFile() || this.tipOf(branch) !== undefined;
  }

  /** The branch that `git branch -m` made of this one, as its reflog tells. */
  renamedFrom(old: string): string | undefined {
    const logs = join(this.gitDir, 'logs', BRANCHES);
    return unlessMissing(() => readdirSync(logs, { recursive: true, encoding: 'utf8' }))
      ?.find((name) => readText(join(logs, name))?.includes(`\tBranch: renamed ${BRANCHES}${old} to `))
      ?.replaceAll(sep, '/');
  }

  /** Moves the checked-out branch, unless it has moved meanwhile. Durable when it resolves. */
  async advance(branch: string, from: ObjectId | undefined, to: ObjectId, note: string): Promise<boolean> {
    const path = this.pathOf(branch);
    return this.locked(path, async () => {
      if (this.tipOf(branch) !== from) return false;
      const line = `${from ?? '0'.repeat(40)} ${to} ${signature(Math.floor(Date.now() / 1000))}\t${note}\n`;
      for (const name of [BRANCHES + branch, 'HEAD']) append(join(this.gitDir, 'logs', name), line);
      await this.scratch.replace(path, `${to}\n`);
      return true;
    });
  }

  /** For a ref that only Crewfold writes. Durable when it resolves. */
  point(ref: string, to: ObjectId): Promise<void> {
    const path = join(this.gitDir, ref);
    return this.locked(path, () => this.scratch.replace(path, `${to}\n`));
  }

  /** One that `git gc` has packed stays. */
  drop(ref: string): void {
    remove(join(this.gitDir, ref));
  }

  async addShallow(commits: readonly ObjectId[]): Promise<void> {
    if (commits.length === 0) return;
    const path = join(this.gitDir, 'shallow');
    const lines = () => [...new Set([...this.shallow(), ...commits])].map((id) => `${id}\n`);
    await this.locked(path, () => this.scratch.replace(path, lines().join('')));
  }

  /** Commits whose parents a shallow clone does not have. */
  shallow(): Set<ObjectId> {
    return new Set(readText(join(this.gitDir, 'shallow'))?.split('\n').filter(isObjectId));
  }

  pathOf(branch: string): string {
    return join(this.gitDir, BRANCHES, branch);
  }

  private async locked<T>(path: string, work: () => Promise<T>): Promise<T> {
    if (!(await this.locks.take(path, LOCK_WAIT_MS))) throw lockedOut(path);
    try {
      return await work();
    } finally {
      this.locks.release(path);
    }
  }
}

function append(path: string, line: string): void {
  if (!statOf(path)) mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, line);
}
