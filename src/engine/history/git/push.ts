import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { CrewfoldError, codeOf, messageOf } from '../../errors.ts';
import { loadIsomorphicGit } from './setup.ts';

export interface Push {
  readonly root: string;
  readonly branch: string;
  readonly remote: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly signal: AbortSignal;
}

const MAX_MESSAGE_LENGTH = 2000;
/** The others would point git at another repository, or have it log what it sends. */
const KEPT_GIT_VARIABLES = /^GIT_(SSH|SSL_|CONFIG|EXEC_PATH|PROXY_)/;
const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
};

/** Refuses what git would take for an option, or for a program to run. */
export function checkRemote(remote: string): void {
  if (remote.trim() && !/^\s*(-|[\w+.-]*::)|\p{Cc}/u.test(remote)) return;
  const message =
    'That is not a remote that Crewfold pushes to. Give a URL, a path, or the name of a git remote.';
  throw new CrewfoldError('usage', 'bad-remote', message);
}

/** Leaves out the user, the password and the query of each URL. */
export const withoutCredentials = (text: string): string =>
  text.replace(/(:\/\/)\S*@/g, '$1').replace(/(:\/\/[^\s?]*)\?[^\s']*/g, '$1');

/** Pushes one branch under its own name, never by force. An error holds no credentials. */
export async function push(request: Push): Promise<void> {
  const { remote, signal } = request;
  checkRemote(remote);
  try {
    await withStockGit(request).catch((error) => {
      if (codeOf(error) !== 'ENOENT') throw error;
      return withoutGit(request);
    });
  } catch (error) {
    if (signal.aborted)
      throw new CrewfoldError('failed', 'stopped', 'The backup was stopped, or took too long.');
    const told = (text: string) => withoutCredentials(text.replaceAll(remote, shownRemote(remote)));
    const cause = told(messageOf(error)).slice(0, MAX_MESSAGE_LENGTH);
    throw new CrewfoldError('failed', 'backup-failed', `Cannot push to ${shownRemote(remote)}: ${cause}`);
  }
}

export const shownRemote = (remote: string): string => withoutCredentials(remote.replace(/:\/\/.*@/, '://'));

const diverged = () =>
  new Error(
    'it has commits that this folder lacks, and a backup never overwrites. Use an empty repository, or merge them with git.',
  );

async function withStockGit({ root, branch, remote, env, signal }: Push): Promise<void> {
  signal.throwIfAborted();
  const kept = Object.entries(env).filter(
    ([name]) => !name.startsWith('GIT_') || KEPT_GIT_VARIABLES.test(name),
  );
  const settings = ['-c', 'protocol.ext.allow=never', '-C', root, '--git-dir', '.git'];
  const flags = ['--quiet', '--no-verify', '--no-follow-tags', '--recurse-submodules=no'];
  const ref = `refs/heads/${branch}`;
  const ownGroup = process.platform !== 'win32';
  const git = spawn('git', [...settings, 'push', ...flags, '--', remote, `${ref}:${ref}`], {
    // Some systems look for a program in the working folder, where a synced file could pose as git.
    cwd: join(root, '.git'),
    env: { ...Object.fromEntries(kept), ...NO_PROMPTS, LC_ALL: 'C' },
    stdio: ['ignore', 'ignore', 'pipe'],
    // With no terminal, ssh cannot ask for anything.
    detached: ownGroup,
    windowsHide: true,
  });
  let output = '';
  git.stderr.setEncoding('utf8').on('data', (text: string) => {
    if (output.length < MAX_MESSAGE_LENGTH) output += text;
  });
  try {
    const [code] = await once(git, 'close', { signal });
    if (code === 0) return;
  } finally {
    git.stderr.destroy();
    if (git.pid && git.exitCode === null && git.signalCode === null)
      process.kill(ownGroup ? -git.pid : git.pid);
  }
  throw /\((fetch first|non-fast-forward)\)/.test(output)
    ? diverged()
    : new Error(output.trim() || 'git failed.');
}

async function withoutGit({ root, branch, remote, signal }: Push): Promise<void> {
  if (!/^https?:\/\//.test(remote))
    throw new Error('git is not installed. Install it, or use an https remote.');
  const [git, http] = await Promise.all([loadIsomorphicGit(), import('isomorphic-git/http/node')]);
  const url = new URL(remote);
  const [username, password] = [url.username, url.password].map(decodeURIComponent);
  url.username = url.password = '';
  const ref = `refs/heads/${branch}`;
  const onAuth = () => (username ? { username, password } : { cancel: true });
  const pushing = git
    .push({ fs, http, dir: root, url: url.href, remote: 'backup', ref, remoteRef: ref, onAuth })
    .catch((error) => {
      if (codeOf(error) === 'UserCanceledError')
        throw new Error('it asks for a user and a token. Put them in the URL.');
      throw ['PushRejectedError', 'NotFoundError'].includes(codeOf(error) ?? '') ? diverged() : error;
    });
  await Promise.race([pushing, once(signal, 'abort')]);
  signal.throwIfAborted();
}
