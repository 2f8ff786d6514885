import { chmodSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { flushFolder, namesIn, readText, remove, type Scratch, statOf } from './durable.ts';
import { IndexFile } from './index-file.ts';
import { unsupported } from './object.ts';

/** Loaded only when needed: most starts neither make a repository nor meet an unusual one. */
export const loadIsomorphicGit = () => import('isomorphic-git');

const UNUSUAL_CONFIG = /extensions|sparse|promisor|worktree|bare(?! = false)|filemode(?! = true)/i;

/** Whether there is no repository, or only the start of one whose making was cut short. */
export function isUnmade(gitDir: string): boolean {
  if (statOf(gitDir)?.isFile() || statOf(join(gitDir, 'HEAD'))) return false;
  const objects = join(gitDir, 'objects');
  return namesIn(objects).every((name) => namesIn(join(objects, name)).length === 0);
}

export async function makeRepository(gitdir: string, scratch: Scratch, branch: string): Promise<void> {
  const git = await loadIsomorphicGit();
  const fs = scratch.fileSystem;
  mkdirSync(gitdir, { recursive: true });
  // isomorphic-git's own config suits a browser. HEAD is written after ours, and marks the repository as made.
  const config = {
    repositoryformatversion: 0,
    filemode: await keepsExecutableBit(scratch),
    bare: false,
    logallrefupdates: true,
    ...(statOf(join(dirname(gitdir), '.GIT')) && { ignorecase: true }),
    ...(process.platform === 'darwin' && { precomposeunicode: true }),
  };
  const text = `[core]\n${Object.entries(config)
    .map(([key, value]) => `\t${key} = ${value}\n`)
    .join('')}`;
  remove(join(gitdir, 'config'));
  const writeFile: typeof fs.promises.writeFile = (path, data) =>
    fs.promises.writeFile(path, path.endsWith('config') ? text : data);
  await git.init({ fs: { promises: { ...fs.promises, writeFile } }, gitdir, defaultBranch: branch });
  await flushFolder(dirname(gitdir));
}

async function keepsExecutableBit(scratch: Scratch): Promise<boolean> {
  const probe = await scratch.stage('');
  try {
    const before = statSync(probe).mode;
    chmodSync(probe, before ^ 0o100);
    return statSync(probe).mode !== before;
  } catch {
    return false;
  } finally {
    remove(probe);
  }
}

/** Refuses a repository that Crewfold would misread or harm, and tells whether it tracks the executable bit. */
export async function inspect(gitdir: string, scratch: Scratch): Promise<{ fileMode: boolean }> {
  if (statOf(gitdir)?.isFile()) {
    throw unsupported('is kept elsewhere, as for a linked worktree or a submodule', 'Use a plain clone');
  }
  if (readText(join(gitdir, 'objects/info/alternates'))?.trim()) {
    throw unsupported(
      'borrows objects from another',
      'Run `git repack -a` and delete .git/objects/info/alternates',
    );
  }
  if (namesIn(gitdir).some((name) => name.startsWith('sharedindex.')) && statOf(join(gitdir, 'index'))) {
    IndexFile.parse(readFileSync(join(gitdir, 'index')));
  }
  if (!UNUSUAL_CONFIG.test(readText(join(gitdir, 'config')) ?? '')) return { fileMode: true };

  const git = await loadIsomorphicGit();
  const setting = async (path: string): Promise<unknown> =>
    git.getConfig({ fs: scratch.fileSystem, gitdir, path });
  const format = (await setting('extensions.objectformat')) ?? 'sha1';
  if (format !== 'sha1') throw unsupported(`uses ${format} object ids`, 'Use a SHA-1 repository');
  const refs = (await setting('extensions.refstorage')) ?? 'files';
  if (refs !== 'files') {
    throw unsupported(`keeps its branches in ${refs} format`, 'Run `git refs migrate --ref-format=files`');
  }
  if ((await setting('extensions.partialclone')) || (await setting('remote.origin.promisor'))) {
    throw unsupported('is a partial clone', 'Clone it without --filter');
  }
  if ((await setting('core.bare')) === true || (await setting('core.worktree'))) {
    throw unsupported('is bare, or has its files elsewhere', 'Use a plain clone');
  }
  const sparse = /sparsecheckout\s*=\s*true/i.test(readText(join(gitdir, 'config.worktree')) ?? '');
  if (sparse || String(await setting('core.sparsecheckout')) === 'true') {
    throw unsupported('is a sparse checkout', 'Run `git sparse-checkout disable`');
  }
  return { fileMode: (await setting('core.filemode')) !== false };
}
