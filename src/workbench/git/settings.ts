import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Environment } from '../../brains/settings.ts';
import { systemProgram } from '../sandbox/sandbox.ts';

/** The settings that name no program, and no other file of settings. */
const HARMLESS: Record<string, RegExp> = {
  core: /^(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol|sparsecheckout(cone)?|worktree)$/,
  extensions: /^(objectformat|refstorage|worktreeconfig|relativeworktrees)$/,
  user: /^(name|email)$/,
  remote: /^(url|pushurl|fetch|push|tagopt|mirror|promisor|partialclonefilter)$/,
  branch: /^(remote|merge|rebase)$/,
  submodule: /^(url|active)$/,
  init: /^defaultbranch$/,
  pull: /^(rebase|ff)$/,
};
const SECTION = /^\[([a-z]+)(?: "[^"\\\p{Cc}]*")?\]\r?$/iu;
const SETTING = /^[ \t]*([a-z]+)[ \t]*=[^\\\p{Cc}]*\r?$/iu;

/** Turns every line into a comment that is not plainly a harmless setting. */
export function harmlessSettings(text: string): string {
  let allowed: RegExp | undefined;
  const isHarmless = (line: string) => {
    if (/^[ \t]*([#;]|\r?$)/.test(line)) return true;
    if (!/^\s*\[/.test(line)) return !!allowed?.test(SETTING.exec(line)?.[1]?.toLowerCase() ?? '');
    const section = SECTION.exec(line)?.[1]?.toLowerCase() ?? '';
    allowed = Object.hasOwn(HARMLESS, section) ? HARMLESS[section] : undefined;
    return !!allowed;
  };
  const lines = text.split('\n').map((line) => (isHarmless(line) ? line : `# set aside: ${line}`));
  return lines.join('\n');
}

/** The settings whose names match, as git itself reads them. None where git is not installed. */
export async function gitSettings(
  env: Environment,
  source: string[],
  names: string,
): Promise<[name: string, value: string][]> {
  const git = systemProgram('git', env);
  if (!git) return [];
  const { HOME, XDG_CONFIG_HOME } = env;
  const { stdout } = await promisify(execFile)(git, ['config', ...source, '--null', '--get-regexp', names], {
    ...{ cwd: '/', timeout: 5000 },
    env: { HOME, XDG_CONFIG_HOME },
  }).catch(() => ({ stdout: '' }));
  return [...stdout.matchAll(/([^\n\0]+)\n([^\0]*)\0/g)].map(([, name = '', value = '']) => [name, value]);
}
