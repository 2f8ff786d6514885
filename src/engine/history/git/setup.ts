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
  if (statOf(gitDir)?.isFile() || ['HEAD', 'config'].every((name) => statOf(join(gitDir, name))))
    return false;
  const objects = join(gitDir, 'objects');
  return namesIn(objects).every((name) => namesIn(join(objects, name)).length === 0);
}

export async function makeRepository(gitdir: string, scratch: Scratch, branch: string): Promise<void> {
  const git = await loadIsomorphicGit();
  const fs = scratch.fileSystem;
  mkdirSync(gitdir, { recursive: true });
  // isomorphic-git's own config suits a browser, so we write ours. It exists only once the rest does.
  const config = {
    repositoryformatversion: 0,
    filemode: await keepsExecutableBit(scratch),
    bare: false,
    logallrefupdates: true,
    ...(statOf(join(dirname(gitdir), '.GIT')) && { ignorecase: true }),
    ...(process.platform === 'darwin' && { precomposeunicode: true }),
  };
  const lines = Object.entries(config).map(([key, value]) => `\t${key} = ${value}\n`);
  remove(join(gitdir, 'config'));
  await git.init({ fs, dir: dirname(gitdir), defaultBranch: branch, noConfig: true });
  await scratch.replace(join(gitdir, 'config'), `[core]\n${lines.join('')}`);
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
  const setting = async (path: string): Promise<string | undefined> =>
    (await git.getConfig({ fs: scratch.fileSystem, gitdir, path }))?.toString().toLowerCase();
  const isOn = async (path: string, byDefault = 'false') =>
    /^(true|yes|on|1)$/.test((await setting(path)) ?? byDefault);
  const format = (await setting('extensions.objectformat')) ?? 'sha1';
  if (format !== 'sha1') throw unsupported(`uses ${format} object ids`, 'Use a SHA-1 repository');
  const refs = (await setting('extensions.refstorage')) ?? 'files';
  if (refs !== 'files') {
    throw unsupported(`keeps its branches in ${refs} format`, 'Run `git refs migrate --ref-format=files`');
  }
  if ((await setting('extensions.partialclone')) || (await setting('remote.origin.promisor'))) {
    throw unsupported('is a partial clone', 'Clone it without --filter');
  }
  if ((await isOn('core.bare')) || (await setting('core.worktree'))) {
    throw unsupported('is bare, or has its files elsewhere', 'Use a plain clone');
  }
  const sparse = /sparsecheckout\s*=\s*true/i.test(readText(join(gitdir, 'config.worktree')) ?? '');
  if (sparse || (await isOn('core.sparsecheckout'))) {
    throw unsupported('is a sparse checkout', 'Run `git sparse-checkout disable`');
  }
  return { fileMode: await isOn('core.filemode', 'true') };
}
