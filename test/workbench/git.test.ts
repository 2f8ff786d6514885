import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { harmlessSettings } from '../../src/workbench/git/settings.ts';
import { writeFiles } from '../support/temp.ts';
import { benchAt, newSite, SANDBOXES } from './bench.ts';

const HOOK = `printf '#!/bin/sh\\ntouch ~/ran\\n' > hook; chmod +x hook;`;

function repository(sandbox: string, files: Record<string, string> = {}) {
  const place = newSite({ a: 'one', ...files }, { CREWFOLD_SANDBOX: sandbox });
  writeFiles(place.home, { '.gitconfig': '[user]\nname = Vera "K"\nemail = vera@example.com\n' });
  const env = { HOME: place.home, PATH: process.env.PATH };
  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd: place.folder, env, stdio: 'pipe' }).toString().trim();
  git('init', '-b', 'main');
  git('commit', '--allow-empty', '-m', 'First');
  /** Whether the user's own git, used there afterwards, runs what the task left. */
  const runsHook = (at = '.') => {
    git('-C', at, 'status');
    git('-C', at, 'commit', '--allow-empty', '-m', 'Mine');
    return existsSync(join(place.home, 'ran'));
  };
  return { ...place, git, runsHook };
}

describe.each(SANDBOXES)('in %s', (sandbox) => {
  test("a task commits under the user's name, and cannot change hooks or settings", async () => {
    const place = repository(sandbox);
    const { bash, use } = await benchAt(place);
    expect(await bash('git switch -qc work && git add . && git commit -qm Second')).toBe('');
    expect(place.git('log', '-1', '--format=%an %s')).toBe('Vera K Second');
    const settings = readFileSync(join(place.folder, '.git/config'), 'utf8');
    const tries = [
      'cp hook .git/hooks/pre-commit',
      'git config core.fsmonitor ./hook',
      'mv .git old',
      'mv .git/hooks .git/old',
    ];
    expect(await bash(`${HOOK} ${tries.map((it) => `${it} 2>/dev/null && echo done;`).join('')} :`)).toBe('');
    for (const path of ['.git/config', '.git/hooks/pre-commit', 'sub/.GIT/config'])
      expect(await use('write', { path, content: '' })).toMatch(/git's own files/);
    const redirect =
      'cp -r .git twin; git config -f twin/config core.fsmonitor ./hook; echo ../twin > .git/commondir';
    expect(await bash(redirect)).toMatch(/Set aside.*commondir.*twin\/config/);
    expect([readFileSync(join(place.folder, '.git/config'), 'utf8'), place.runsHook()]).toEqual([
      settings,
      false,
    ]);
  });

  test('hooks and settings that a repository keeps among its files are guarded too', async () => {
    const place = repository(sandbox, {
      'tools/.husky/_/h': '',
      'tools/.husky/pre-commit': '',
      'ci/check': '',
      'shared.ini': '',
    });
    place.git('config', 'core.hooksPath', 'tools/.husky/_');
    for (const name of ['shared', 'local']) place.git('config', '--add', 'include.path', `../${name}.ini`);
    symlinkSync('../../ci/check', join(place.folder, '.git/hooks/pre-push'));
    const { bash, use } = await benchAt(place);
    const paths = ['tools/.husky/pre-commit', 'ci/check', 'shared.ini'];
    for (const path of [...paths, 'local.ini'])
      expect(await use('write', { path, content: 'x' })).toMatch(/git's own/);
    await bash(
      `${HOOK} for it in ${paths.join(' ')}; do cp hook $it; done; mv tools old; git config -f local.ini core.fsmonitor ./hook`,
    );
    expect(paths.map((path) => readFileSync(join(place.folder, path), 'utf8'))).toEqual(['', '', '']);
    expect(place.runsHook()).toBe(false);
  });

  test('a link in place of the hooks folder is put back', async () => {
    const place = repository(sandbox);
    execFileSync('mv', ['.git/hooks', 'hooks'], { cwd: place.folder });
    symlinkSync('../hooks', join(place.folder, '.git/hooks'));
    await (await benchAt(place)).bash(
      `${HOOK} rm .git/hooks; mkdir .git/hooks; cp hook .git/hooks/pre-commit`,
    );
    expect([readlinkSync(join(place.folder, '.git/hooks')), place.runsHook()]).toEqual(['../hooks', false]);
  });

  test('a repository that a task makes keeps its remotes, and loses what would run', async () => {
    const place = repository(sandbox);
    const { bash } = await benchAt(place);
    expect(
      await bash('git init -q sub; cd sub; git remote add origin ../x; git commit -q --allow-empty -m A'),
    ).toBe('');
    await bash(`cd sub; ${HOOK} cp hook .git/hooks/pre-commit; git config core.fsmonitor ./hook`);
    expect([place.git('-C', 'sub', 'remote'), place.runsHook('sub')]).toEqual(['origin', false]);
  });

  test('a task in a linked worktree commits, and a forged link opens nothing', async () => {
    const place = repository(sandbox);
    const [tree, forged] = [join(place.home, 'tree'), join(place.home, 'forged')];
    place.git('worktree', 'add', tree);
    const { bash } = await benchAt(place, { folder: tree });
    expect(await bash('touch b; git add b; git commit -qm Second')).toBe('');
    await bash(`${HOOK} cp hook ../project/.git/hooks/pre-commit; echo > .git; echo > ../project/.git/HEAD`);
    expect([place.git('-C', tree, 'log', '-1', '--format=%s'), place.runsHook()]).toEqual(['Second', false]);

    mkdirSync(forged);
    writeFiles(forged, { '.git': readFileSync(join(tree, '.git')) });
    expect(await (await benchAt(place, { folder: forged })).bash('ls ..')).toBe('forged');
  });
});

test('a repository that is put together with the file tools is made harmless at the close', async () => {
  const place = newSite();
  const { use, bench } = await benchAt(place);
  for (const path of ['HEAD', 'objects/a', 'refs/a', 'config'])
    await use('write', { path: `bare/${path}`, content: '[core]\npager = evil' });
  await bench.close();
  expect(readFileSync(join(place.folder, 'bare/config'), 'utf8')).toBe('[core]\n# set aside: pager = evil');
});

test.each([
  '[core] pager = x',
  '[CORE]\n\tFsMonitor=x',
  '[core]\nbare = false\rpager = x',
  '[user]\nname = a\\\n[core]\\\n[alias]\nname = !x',
  '[include]\npath = x',
  '[remote "a"]\nuploadpack = x',
  '[constructor]\npager = x',
])('nothing of %j that names a program is kept', (settings) => {
  expect(harmlessSettings(settings).replace(/^#[^\n]*/gm, '')).not.toContain('x');
});
