import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { Author } from '../../../src/engine/changes/change.ts';
import { Folder } from '../../../src/engine/changes/folder.ts';
import { DiskStore } from '../../../src/engine/files/disk-store.ts';
import { History, type HistoryOptions } from '../../../src/engine/history/history.ts';
import { noCache } from '../../../src/engine/state/cache.ts';
import { MemoryState } from '../../../src/engine/state/memory-state.ts';
import { tempFolder, writeFiles } from '../../support/temp.ts';

/** `null` deletes. */
export type Edits = Record<string, string | Uint8Array | null>;
export type Hub = Awaited<ReturnType<typeof openHub>>;

const NEVER_MS = 3_600_000;

/** Stock git in a folder, with none of this machine's settings. */
export function gitIn(root: string): (...args: string[]) => string {
  const env = {
    PATH: process.env.PATH,
    HOME: tempFolder(),
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_EDITOR: 'true',
    GIT_AUTHOR_NAME: 'Ada',
    GIT_AUTHOR_EMAIL: 'ada@example.com',
    GIT_COMMITTER_NAME: 'Ada',
    GIT_COMMITTER_EMAIL: 'ada@example.com',
  };
  return (...args) =>
    execFileSync('git', args, {
      cwd: root,
      env,
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: 2 ** 26,
    }).trimEnd();
}

/** A folder that already has a repository, with these files committed by stock git. */
export function repositoryWith(files: Record<string, string>, branch = 'main') {
  const root = tempFolder(files);
  const git = gitIn(root);
  git('init', '-b', branch);
  git('add', '-A');
  git('commit', '-m', 'First');
  return { root, git };
}

/** The real queue and history on a real folder. Nothing commits by the clock unless `quietMs` is given. */
export async function openHub(root: string, options: Partial<HistoryOptions> = {}) {
  const { state = new MemoryState(), commits = true } = options;
  const errors: unknown[] = [];
  const folder = await Folder.open({ store: new DiskStore(root), state, savesAreExact: () => true });
  const history = await History.open({
    root,
    queue: folder,
    cache: noCache,
    device: 'desk',
    quietMs: NEVER_MS,
    isRecord: (path) => path.startsWith('conversations/'),
    onError: (error) => errors.push(error),
    ...options,
    state,
    commits,
  });
  folder.addFollower(history);
  await folder.rescan();
  await history.start();
  const close = async () => {
    await folder.close();
    await history.close();
  };
  onTestFinished(close);

  const git = gitIn(root);
  const write = (author: Author, edits: Edits) =>
    folder.change({ author }, (draft) => {
      for (const [path, data] of Object.entries(edits)) {
        if (data === null) draft.remove(path);
        else draft.write(path, data);
      }
    });
  const save = (edits: Edits) => {
    for (const [path, data] of Object.entries(edits)) {
      if (data === null) rmSync(join(root, path));
      else writeFiles(root, { [path]: data });
    }
    return folder.rescan();
  };
  const indexFollowed = () => expect.poll(() => existsSync(join(root, '.git/index.lock'))).toBe(false);
  const commit = async (turn?: string) => {
    const commits = await history.commitPending(turn);
    await indexFollowed();
    return commits;
  };
  if (commits) await indexFollowed();
  return {
    root,
    state,
    folder,
    history,
    errors,
    git,
    close,
    write,
    /** Saves as an editor would. */
    save,
    /** Leaves the repository ready for a git command. */
    commit,
    indexFollowed,
    async edit(edits: Edits) {
      await save(edits);
      return (await commit()).at(-1) ?? '';
    },
    async turn(turn: string, edits: Edits) {
      await write({ name: 'cook', turn }, edits);
      return (await commit(turn)).at(-1) ?? '';
    },
    rename: (from: string, to: string, author: Author = { name: 'user' }) =>
      folder.change({ author }, async (draft) => {
        draft.write(to, (await draft.read(from))?.bytes ?? '', { from });
        draft.remove(from);
      }),
    read: (path: string) =>
      existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : undefined,
    /** Oldest first, as `author: paths`. */
    story: async () =>
      (await history.log()).reverse().map(({ author, paths }) => `${author}: ${paths.join(' ')}`),
    async expectSound() {
      await close();
      expect(git('status', '--porcelain')).toBe('');
      git('fsck', '--strict');
      expect(errors).toEqual([]);
    },
  };
}

export const hubWith = (files: Record<string, string | Uint8Array>, options?: Partial<HistoryOptions>) =>
  openHub(tempFolder(files), options);
