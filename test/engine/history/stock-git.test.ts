import { existsSync, mkdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { tempFolder, writeFiles } from '../../support/temp.ts';
import { gitIn, hubWith, openHub, repositoryWith } from './setup.ts';

const cook = { name: 'cook', turn: 't1' };

test('an existing repository is adopted on its own branch, packed as it is', async () => {
  const { root, git } = repositoryWith({ 'a.md': 'one' }, 'team/trunk');
  git('gc', '--prune=now');
  const hub = await openHub(root);
  await hub.turn('t1', { 'a.md': 'two' });
  expect(git('log', '--format=%an', 'team/trunk')).toBe('cook\nAda');
  expect(git('reflog', '-1', '--format=%gs')).toBe('commit: Edit a.md');
  await hub.expectSound();
});

test('the repository of a parent folder is not used', async () => {
  const { root, git } = repositoryWith({ 'data/a.md': 'one' });
  await (await openHub(join(root, 'data'))).turn('t1', { 'a.md': 'two' });
  expect(git('rev-list', '--count', 'HEAD')).toBe('1');
});

test.each([
  ['sha256', [['init', '--object-format=sha256']]],
  ['reftable', [['init'], ['config', 'extensions.refStorage', 'reftable']]],
  ['sparse checkout', [['init'], ['sparse-checkout', 'set', 'a']]],
  ['split or sparse index', [['init'], ['add', '-A'], ['update-index', '--split-index']]],
  ['kept elsewhere', [['init', '--separate-git-dir', 'elsewhere']]],
])('a repository is refused with the reason: %s', async (reason, commands) => {
  const root = tempFolder({ 'a.md': 'a' });
  for (const command of commands) gitIn(root)(...command);
  await expect(openHub(root)).rejects.toMatchObject({
    code: 'repository-unsupported',
    message: expect.stringContaining(reason),
  });
});

test('a repository whose making was cut short is finished', async () => {
  const root = tempFolder({ 'a.md': 'a', '.git/config': '' });
  mkdirSync(join(root, '.git/objects/pack'), { recursive: true });
  await (await openHub(root)).expectSound();
});

test('where git ignores the executable bit, so does history', async () => {
  const { root, git } = repositoryWith({ 'run.sh': 'one' });
  git('config', 'core.fileMode', 'false');
  git('update-index', '--chmod=+x', 'run.sh');
  git('commit', '-m', 'Make it run');
  const hub = await openHub(root);
  await hub.edit({ 'run.sh': 'two' });
  expect(git('rev-list', '--count', 'HEAD')).toBe('3');
  expect(git('ls-tree', 'HEAD')).toMatch(/^100755/);
});

test.each(['2', '4'])(
  'what the user staged on other paths stays staged, in index version %s',
  async (version) => {
    const { root, git } = repositoryWith({ 'notes/a.md': 'a', 'notes/ab.md': 'b', '.gitignore': '*.log' });
    const hub = await openHub(root);
    writeFiles(root, { 'notes/x.log': 'x', 'notes/y.log': 'y' });
    git('add', '-f', 'notes/x.log');
    git('add', '-f', '--intent-to-add', 'notes/y.log');
    git('update-index', '--index-version', version);
    await hub.turn('t1', { 'notes/a.md': null, 'notes/z.md': 'z' });
    expect(git('status', '--porcelain')).toBe('A  notes/x.log\n A notes/y.log');
  },
);

test('git still sees a save of the same size that came in the same instant as its own index', async () => {
  const { root, git } = repositoryWith({ '.env': 'one' });
  git('config', 'core.trustCtime', 'false');
  const stamp = (path: string) => utimesSync(join(root, path), 1e9, 1e9);
  stamp('.env');
  git('update-index', '--refresh');
  writeFileSync(join(root, '.env'), 'two');
  stamp('.env');
  stamp('.git/index');
  await (await openHub(root)).turn('t1', { 'a.md': 'a' });
  expect(git('status', '--porcelain')).toBe(' M .env');
});

test("a git commit straight after a turn does not revert the turn's work", async () => {
  const hub = await hubWith({ 'a.md': 'one' });
  await hub.write(cook, { 'a.md': 'two' });
  await hub.history.commitPending('t1');
  expect(() => hub.git('commit', '--allow-empty', '-m', 'Too soon')).toThrow(/index\.lock/);
  await hub.indexFollowed();
  hub.git('commit', '--allow-empty', '-m', 'Mine');
  expect(hub.git('show', 'HEAD:a.md')).toBe('two');
});

test('a commit that reverts files which are still on disk is repaired unasked', async () => {
  const hub = await hubWith({ 'a.md': 'one' }, { quietMs: 20 });
  await hub.turn('t1', { 'a.md': 'two' });
  hub.git('read-tree', 'HEAD~1');
  hub.git('commit', '-m', 'From a stale index');
  await expect.poll(() => hub.git('show', 'HEAD:a.md')).toBe('two');
  await hub.expectSound();
});

test('pending versions are not replayed over a git commit that took a later one', async () => {
  const hub = await hubWith({ 'a.md': '0' });
  await hub.save({ 'a.md': '1' });
  await hub.write(cook, { 'a.md': '2' });
  hub.git('commit', '-am', 'Mine');
  await hub.write(cook, { 'a.md': '3' });
  await hub.commit('t1');
  expect([2, 1, 0].map((n) => hub.git('show', `HEAD~${n}:a.md`))).toEqual(['0', '2', '3']);
  await hub.expectSound();
});

test('a git revert whose files have not been seen yet is not committed away', async () => {
  const hub = await hubWith({ 'a.md': 'one' });
  await hub.turn('t1', { 'a.md': 'two', 'b.md': 'b' });
  hub.git('revert', 'HEAD');
  expect(await hub.commit()).toEqual([]);
  await hub.expectSound();
});

test('a git reset during a turn does not give the turn what came before it', async () => {
  const hub = await hubWith({ 'a.md': 'one\n' });
  await hub.edit({ 'a.md': 'one\ntwo\n' });
  await hub.write(cook, { 'a.md': 'one\ntwo\nthree\n' });
  hub.git('reset', 'HEAD~1');
  await hub.commit('t1');
  await hub.history.undo('t1');
  expect(hub.read('a.md')).toBe('one\ntwo\n');
});

test('on another branch commits wait, and none of its files reach ours', async () => {
  const hub = await hubWith({ 'a.md': 'one', 'b.md': 'b' });
  const resumed = vi.fn();
  hub.history.onResume(resumed);
  await hub.write(cook, { 'c.md': 'c' });
  hub.git('switch', '-c', 'trial');
  await hub.save({ 'a.md': 'trial', 'b.md': null, 'new.md': 'new' });
  hub.git('add', 'a.md', 'b.md', 'new.md');
  hub.git('commit', '-m', 'Try');
  expect(hub.history.pauseReason()).toContain('git switch main');
  expect(await hub.commit('t1')).toEqual([]);
  await expect(hub.history.undo('HEAD')).rejects.toMatchObject({ code: 'history-paused' });
  resumed.mockClear();
  hub.git('switch', 'main');
  await expect.poll(() => resumed.mock.calls.length).toBeGreaterThan(0);
  await expect.poll(() => hub.history.gitIsWorking()).toBe(false);
  await hub.edit({});
  expect(await hub.story()).toEqual(['user: a.md b.md', 'cook: c.md']);
  await hub.expectSound();
});

test('a detached HEAD and a merge each pause, and commits resume by themselves', async () => {
  const { root, git } = repositoryWith({ 'a.md': 'one' });
  git('switch', '-c', 'side');
  git('commit', '--allow-empty', '-m', 'Side');
  git('switch', 'main');
  const hub = await openHub(root, { quietMs: 20 });
  git('switch', '--detach');
  expect(hub.history.pauseReason()).toContain('detached');
  git('switch', 'main');
  git('merge', '--no-ff', '--no-commit', 'side');
  expect(hub.history.pauseReason()).toContain('merge');
  await hub.save({ 'b.md': 'b' });
  expect(await hub.commit()).toEqual([]);
  git('merge', '--abort');
  await expect.poll(hub.story).toEqual(['user: a.md', 'user: b.md']);
});

test('the branch is remembered across a restart, and followed when it is renamed', async () => {
  const first = await hubWith({ 'a.md': 'a' });
  await first.close();
  first.git('switch', '-c', 'trial');
  const hub = await openHub(first.root, { state: first.state });
  hub.git('branch', '-m', 'main', 'trunk');
  expect(hub.history.pauseReason()).toContain('git switch trunk');
  hub.git('switch', 'trunk');
  hub.git('branch', '-m', 'home');
  await hub.turn('t1', { 'a.md': 'b' });
  expect(hub.git('rev-list', '--count', 'home')).toBe('2');
});

test.each(['index.lock', 'refs/heads/main.lock'])(
  "someone else's %s is never taken, and the commit follows when it is gone",
  async (name) => {
    const hub = await hubWith({ 'a.md': 'one' }, { quietMs: 20 });
    const lock = join(hub.root, '.git', name);
    writeFileSync(lock, '');
    expect(hub.history.gitIsWorking()).toBe(name === 'index.lock');
    await hub.write(cook, { 'a.md': 'two' });
    await expect(hub.history.commitPending('t1')).rejects.toMatchObject({ code: 'git-locked' });
    rmSync(lock);
    await expect.poll(hub.story).toEqual(['user: a.md', 'cook: a.md']);
  },
);

test('a lock that a crashed git left stops no commit, and the index follows when it is deleted', async () => {
  const hub = await hubWith({ 'a.md': 'one' });
  const lock = join(hub.root, '.git/index.lock');
  writeFileSync(lock, '');
  utimesSync(lock, 1e9, 1e9);
  await hub.write(cook, { 'a.md': 'two' });
  expect(await hub.history.commitPending('t1')).toHaveLength(1);
  await expect.poll(() => hub.errors).toMatchObject([{ code: 'git-locked' }]);
  expect(existsSync(lock)).toBe(true);
  rmSync(lock);
  await expect.poll(() => hub.git('--no-optional-locks', 'status', '--porcelain')).toBe('');
});

test.each(['true', 'false'])(
  'every version is read back after git gc, with offset deltas %s',
  async (offsets) => {
    const text = (n: number) =>
      Array.from({ length: 9000 }, (_, line) => `line ${line === n * 400 ? 'x' : line}\n`).join('');
    const hub = await hubWith({ 'a.md': text(0) });
    for (let n = 1; n < 12; n++) {
      await hub.turn(`t${n}`, { 'a.md': text(n) });
      if (n % 4 === 0)
        hub.git('-c', `repack.useDeltaBaseOffset=${offsets}`, 'gc', '--aggressive', '--prune=now');
    }
    const versions: string[] = [];
    for await (const bytes of hub.history.earlierVersions('a.md'))
      versions.unshift(Buffer.from(bytes).toString());
    expect(versions).toEqual(Array.from({ length: 12 }, (_, n) => text(n)));
    await hub.expectSound();
  },
);

test('a shallow clone has a history that starts where it was cut', async () => {
  const { root, git } = repositoryWith({ 'a.md': 'one' });
  git('commit', '--allow-empty', '-m', 'Second');
  const clone = tempFolder();
  git('clone', '--depth=1', `file://${root}`, clone);
  const hub = await openHub(clone);
  await hub.turn('t1', { 'a.md': 'two' });
  expect(await hub.story()).toEqual(['user: a.md', 'cook: a.md']);
});
