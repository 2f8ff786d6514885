import { spawn } from 'node:child_process';
import { readFileSync, type Stats } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import type { Content, Version } from '../../files/content.ts';
import { flushFolder, moveInto, namesIn, remove, Scratch, statOf } from './durable.ts';
import { IndexFile } from './index-file.ts';
import { Locks } from './locks.ts';
import { EMPTY_TREE, type ObjectId } from './object.ts';
import { ObjectStore } from './object-store.ts';
import { Refs } from './refs.ts';
import { inspect, isUnmade, loadIsomorphicGit, makeRepository } from './setup.ts';
import { type Entry, isFile, Mode } from './tree.ts';
import { differences, entryAt } from './tree-paths.ts';

export const DEFAULT_BRANCH = 'main';

/** Git's own threshold of 6,700 loose objects, as seen in one of its 256 folders. */
const MANY_LOOSE_OBJECTS = 27;
const TIDY_EVERY_MS = 60 * 60 * 1000;

/** The `.git` of one folder. */
export class Repository {
  readonly gitDir: string;
  readonly indexPath: string;
  readonly scratch: Scratch;
  readonly locks: Locks;
  readonly refs: Refs;
  readonly objects: ObjectStore;
  /** Whether `open` made it. */
  isNew = false;
  private fileMode = true;
  private tidiedAt = -Infinity;
  private ownIndex: Stats | undefined;

  private constructor(root: string, device: string) {
    this.gitDir = join(root, '.git');
    this.indexPath = join(this.gitDir, 'index');
    this.scratch = new Scratch(this.gitDir);
    this.locks = new Locks(this.scratch, device);
    this.refs = new Refs(this.gitDir, this.scratch, this.locks);
    this.objects = new ObjectStore(join(this.gitDir, 'objects'));
  }

  static async open(root: string, device: string, writes: boolean): Promise<Repository> {
    const repository = new Repository(root, device);
    const { gitDir, scratch, locks, indexPath } = repository;
    repository.isNew = writes && isUnmade(gitDir);
    if (repository.isNew) await makeRepository(gitDir, scratch, DEFAULT_BRANCH);
    repository.fileMode = (await inspect(gitDir, scratch)).fileMode;
    if (writes) {
      scratch.sweep();
      locks.recover(indexPath);
    }
    return repository;
  }

  /** A link, a submodule or a folder has no version. */
  versionOf(entry: Entry | undefined): Version | undefined {
    return entry && isFile(entry) ? { hash: entry.id, executable: (entry.mode & 0o100) !== 0 } : undefined;
  }

  contentOf(entry: Entry | undefined): Content | undefined {
    const version = this.versionOf(entry);
    return version && { ...version, bytes: this.objects.blob(version.hash) };
  }

  /** Whether git would see no change between the two. */
  same(a: Version | undefined, b: Version | undefined): boolean {
    return a?.hash === b?.hash && (!this.fileMode || a?.executable === b?.executable);
  }

  /** Where the file system has no executable bit, a file keeps the one that it was committed with. */
  entryFor(version: Version, committed: Version | undefined): Entry {
    const executable = this.fileMode ? version.executable : committed?.executable;
    return { id: version.hash, mode: executable ? Mode.executable : Mode.file };
  }

  /** The commit that a tag or a branch names. */
  async resolveName(name: string): Promise<ObjectId | undefined> {
    if (!/^[\p{L}\p{N}_][\p{L}\p{N}_./-]*$/u.test(name) || name.includes('..')) return undefined;
    const git = await loadIsomorphicGit();
    const lookUp = (ref: string) =>
      git.resolveRef({ fs: this.scratch.fileSystem, gitdir: this.gitDir, ref }).catch(() => undefined);
    let id = (await lookUp(`refs/tags/${name}`)) ?? (await lookUp(`refs/heads/${name}`));
    for (let tag = id && this.objects.find(id); tag && tag.type === 'tag'; tag = this.objects.find(id)) {
      id = tag.body.toString('latin1', 'object '.length, 'object '.length + 40);
    }
    return id;
  }

  /** Makes the index agree with `tree` on these paths, and leaves the rest. The caller holds its lock. */
  async updateIndex(tree: ObjectId, paths: Iterable<string>): Promise<void> {
    const stat = statOf(this.indexPath);
    const index = stat ? IndexFile.parse(readFileSync(this.indexPath)) : IndexFile.EMPTY;
    const edits = new Map<string, Entry | undefined>();
    if (stat) {
      index.distrustFrom(Math.floor(stat.mtimeMs / 1000));
      for (const path of paths) {
        const entry = entryAt(this.objects, tree, path);
        edits.set(path, entry?.mode === Mode.folder ? undefined : entry);
      }
    } else {
      for (const { path, after } of differences(this.objects, EMPTY_TREE, tree)) edits.set(path, after);
    }
    const staged = await this.scratch.stage(index.encodeWith(edits));
    try {
      moveInto(staged, this.indexPath);
    } finally {
      remove(staged);
    }
    this.ownIndex = statOf(this.indexPath);
    await flushFolder(this.gitDir);
  }

  /** When the index was last written, unless by us. */
  foreignIndexTime(): number | undefined {
    const stat = statOf(this.indexPath);
    return stat?.ino === this.ownIndex?.ino && stat?.ctimeMs === this.ownIndex?.ctimeMs
      ? undefined
      : stat?.ctimeMs;
  }

  /** Lets git pack loose objects in the background, as it does after its own commits. Without git they stay loose. */
  tidy(): void {
    if (performance.now() - this.tidiedAt < TIDY_EVERY_MS) return;
    this.tidiedAt = performance.now();
    if (namesIn(join(this.objects.folder, '17')).length <= MANY_LOOSE_OBJECTS) return;
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_')));
    const settings = [`core.hooksPath=${devNull}`, 'core.fsmonitor=false'].flatMap((setting) => [
      '-c',
      setting,
    ]);
    spawn('git', ['--git-dir', this.gitDir, ...settings, 'gc', '--auto', '--quiet'], {
      cwd: this.gitDir,
      env,
      stdio: 'ignore',
      windowsHide: true,
    })
      .on('error', () => {})
      .unref();
  }
}
