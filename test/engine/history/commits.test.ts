import { chmodSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { USER } from '../../../src/engine/changes/change.ts';
import { tempFolder } from '../../support/temp.ts';
import { hubWith, openHub, repositoryWith } from './setup.ts';

const cook = { name: 'cook', turn: 't1' };
const scout = { name: 'scout', turn: 't2' };

test('a new folder gets a repository on main, with its files as the first commit', async () => {
  const hub = await hubWith({ 'a.md': 'a', 'a/b.md': 'b', 'a-b': 'c', 'заметки/我.md': 'd' });
  expect(hub.git('branch', '--show-current')).toBe('main');
  expect(await hub.story()).toEqual(['user: a-b a.md a/b.md заметки/我.md']);
  await hub.expectSound();
});

test('an empty folder has an empty history', async () => {
  const hub = await hubWith({});
  expect(await hub.history.log()).toEqual([]);
  expect(await hub.history.diff()).toEqual([]);
  await hub.expectSound();
});

test('history works with no git installed', async () => {
  vi.stubEnv('PATH', tempFolder());
  try {
    const hub = await hubWith({ 'a.md': 'one' });
    await hub.turn('t1', { 'a.md': 'two' });
    await hub.history.undo('t1');
    expect(hub.read('a.md')).toBe('one');
  } finally {
    vi.unstubAllEnvs();
  }
});

test("a hand edit during a turn is the user's, even in the same file", async () => {
  const hub = await hubWith({ 'a.md': '0' });
  await hub.write(cook, { 'a.md': '1' });
  await hub.save({ 'a.md': '2' });
  await hub.write(cook, { 'a.md': '3', 'b.md': 'b' });
  expect(await hub.commit('t1')).toHaveLength(3);
  expect(await hub.story()).toEqual(['user: a.md', 'cook: a.md', 'user: a.md', 'cook: a.md b.md']);
  expect([2, 1, 0].map((n) => hub.git('show', `HEAD~${n}:a.md`))).toEqual(['1', '2', '3']);
  expect(hub.git('log', '-1', '--format=%an%n%(trailers)')).toBe(
    'cook\nCrewfold-Turn: t1\nCrewfold-Agent: cook\nCrewfold-Device: desk',
  );
  await hub.expectSound();
});

test('turns that run at once stay apart, and a running turn is not committed with hand edits', async () => {
  const hub = await hubWith({});
  await hub.write(cook, { 'a.md': 'a' });
  await hub.write(scout, { 'b.md': 'b' });
  await hub.write(cook, { 'c.md': 'c' });
  await hub.edit({ 'd.md': 'd' });
  await hub.commit('t2');
  expect(await hub.story()).toEqual(['user: d.md', 'scout: b.md']);
  await hub.expectSound();
  expect(hub.git('log', '-1', '--format=%an %s')).toBe('cook Add a.md and c.md');
});

test("another device's edits are a commit of their own, and so is a change with a summary", async () => {
  const hub = await hubWith({});
  await hub.write({ name: 'user', device: 'laptop' }, { 'a.md': 'a' });
  await hub.folder.change({ author: USER, summary: 'Pin cook' }, (draft) => draft.write('b.md', 'b'));
  await hub.edit({ 'c.md': 'c' });
  expect((await hub.history.log()).map(({ device, summary }) => `${device} ${summary}`).sort()).toEqual([
    'desk Add c.md',
    'desk Pin cook',
    'laptop Add a.md',
  ]);
});

test('hand edits are committed once the folder is quiet', async () => {
  const hub = await hubWith({}, { quietMs: 20 });
  await hub.save({ 'a.md': 'a' });
  await expect.poll(hub.story).toEqual(['user: a.md']);
});

test('a file that is made and deleted before a commit is still in history', async () => {
  const hub = await hubWith({});
  await hub.save({ 'a.md': 'brief' });
  await hub.edit({ 'a.md': null });
  expect(hub.git('show', 'HEAD~1:a.md')).toBe('brief');
  await hub.expectSound();
});

test('an edit that is taken back makes no commit', async () => {
  const hub = await hubWith({ 'a.md': 'one' });
  await hub.save({ 'a.md': 'two' });
  await hub.save({ 'a.md': 'one' });
  expect(await hub.commit()).toEqual([]);
});

test('a turn that puts a folder where the user deleted a file does not get the deletion', async () => {
  const hub = await hubWith({ notes: 'file' });
  await hub.save({ notes: null });
  await hub.turn('t1', { 'notes/a.md': 'a' });
  expect(await hub.story()).toEqual(['user: notes', 'user: notes', 'cook: notes/a.md']);
  rmSync(join(hub.root, 'notes'), { recursive: true });
  await hub.edit({ notes: 'file again' });
  await hub.expectSound();
});

test('the executable bit is committed', async () => {
  const hub = await hubWith({ 'run.sh': 'true' });
  chmodSync(join(hub.root, 'run.sh'), 0o755);
  await hub.edit({});
  expect(hub.git('ls-tree', 'HEAD')).toMatch(/^100755/);
  await hub.expectSound();
});

test('names and summaries cannot forge a trailer or upset fsck', async () => {
  const hub = await hubWith({});
  const forged = '\n\nCrewfold-Turn: forged\nCrewfold-Agent: boss';
  const author = { name: `<b>${forged}\0`, turn: '"t 1"\n', device: ' x ' };
  await hub.write(author, { 'a.md': 'a' });
  await hub.commit(author.turn);
  await hub.folder.change({ author: USER, summary: `Hi\0${forged}` }, (draft) => draft.write('b.md', 'b'));
  await hub.edit({ [`c${forged}`]: 'c' });
  expect(await hub.history.log()).toMatchObject([
    { author: 'user', turn: null },
    { author: 'user', turn: null },
    { author: author.name, turn: author.turn, device: ' x ' },
  ]);
  await hub.expectSound();
});

test('what is ignored, linked or a submodule stays in the tree as it is', async () => {
  const { root, git } = repositoryWith({ 'kept.log': 'one', '.env': 'A=1' });
  symlinkSync('kept.log', join(root, 'link'));
  git('add', 'link');
  git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},module`);
  git('commit', '-m', 'Second');
  const before = git('ls-tree', 'HEAD');
  const hub = await openHub(root);
  await hub.edit({ '.gitignore': '*.log\n', 'kept.log': 'two', '.env': 'A=2', 'module/a.md': 'a' });
  expect(git('ls-tree', 'HEAD').replace(/^.*\t\.gitignore\n/m, '')).toBe(before);
});

test('thousands of files go into one pack', async () => {
  const hub = await hubWith({});
  await hub.turn(
    't1',
    Object.fromEntries(Array.from({ length: 1500 }, (_, n) => [`${n % 7}/${n}.md`, `${n % 900}`])),
  );
  expect(hub.git('count-objects', '-v')).toMatch(/^count: 0\n.*\npacks: 1\n/s);
  await hub.turn('t2', { '3/3.md': 'changed' });
  expect((await hub.history.show('t2')).files[0]?.patch).toContain('-3\n');
  await hub.expectSound();
});

test('a restart with nothing changed writes nothing', async () => {
  const hub = await hubWith({ 'a.md': 'a' });
  await hub.close();
  const stamps = () =>
    readdirSync(hub.root, { recursive: true, encoding: 'utf8' }).map(
      (path) => `${path} ${statSync(join(hub.root, path)).ctimeMs}`,
    );
  const before = stamps();
  const write = vi.spyOn(hub.state, 'write');
  await (await openHub(hub.root, { state: hub.state })).close();
  expect(stamps()).toEqual(before);
  expect(
    write.mock.calls.flatMap(([writes]) => [...writes.keys()]).filter((key) => key.startsWith('history/')),
  ).toEqual([]);
});

test('a reading command writes no repository, and leaves what it saw for the next run', async () => {
  const reading = await hubWith({ 'a.md': 'one' }, { commits: false });
  expect(await reading.history.log()).toEqual([]);
  expect(reading.history.pauseReason()).toBeUndefined();
  await expect(reading.history.restore('a.md', 'HEAD')).rejects.toMatchObject({ code: 'history-read-only' });
  await reading.close();
  expect(readdirSync(reading.root)).toEqual(['a.md']);
  rmSync(join(reading.root, 'a.md'));
  writeFileSync(join(reading.root, 'b.md'), 'two');
  const hub = await openHub(reading.root, { state: reading.state });
  expect(hub.git('show', 'HEAD~1:a.md')).toBe('one');
  await hub.expectSound();
});

test('after any series of changes, git has the folder and each content under its own author', async () => {
  const authors = [USER, cook, scout];
  const step = fc.record({
    author: fc.constantFrom(...authors),
    path: fc.constantFrom('a', 'a.md', 'b/c', 'b/d/e', 'b.c', 'b0'),
    action: fc.constantFrom('write', 'write', 'remove', 'commit'),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 30 }), async (steps) => {
      const hub = await hubWith({ first: 'user' });
      for (const [n, { author, path, action }] of steps.entries()) {
        if (action === 'commit') await hub.history.commitPending(author.turn);
        else await hub.write(author, { [path]: action === 'write' ? `${author.name} ${n}\n` : null });
      }
      await hub.expectSound();
      for (const commit of hub.git('log', '--format=%x00%an', '-p').split('\0').slice(1)) {
        const author = commit.slice(0, commit.indexOf('\n'));
        for (const [, writer] of commit.matchAll(/^\+(\w+)/gm)) expect(writer).toBe(author);
      }
    }),
    { numRuns: 20 },
  );
});
