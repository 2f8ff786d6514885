import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { contentOf } from '../../../src/engine/files/content.ts';
import { parseDate } from '../../../src/engine/history/dates.ts';
import { ObjectStore } from '../../../src/engine/history/git/object-store.ts';
import { patchesOf } from '../../../src/engine/history/patches.ts';
import { diskCache } from '../../../src/engine/state/disk-cache.ts';
import { tempFolder } from '../../support/temp.ts';
import { gitIn, type Hub, hubWith, openHub } from './setup.ts';

const summaries = async (hub: Hub, query = {}) =>
  (await hub.history.log(query)).map(({ summary }) => summary);
const textAt = async (hub: Hub, path: string, at: string) =>
  Buffer.from((await hub.history.fileAt(path, at))?.bytes ?? []).toString();

test('the log is narrowed by file, folder, turn and number', async () => {
  const hub = await hubWith({ 'notes/a.md': 'a', 'notes2.md': 'b' });
  await hub.turn('t1', { 'notes/a.md': 'aa' });
  await hub.edit({ 'notes2.md': 'bb' });
  expect(await summaries(hub, { path: './notes/' })).toEqual([
    'Edit notes/a.md',
    'Add notes/a.md and notes2.md',
  ]);
  expect(await summaries(hub, { path: 'notes2.md', limit: 1 })).toEqual(['Edit notes2.md']);
  expect(await summaries(hub, { limit: 2 })).toEqual(['Edit notes2.md', 'Edit notes/a.md']);
  expect(await summaries(hub, { turn: 't1' })).toEqual(['Edit notes/a.md']);
  await expect(hub.history.log({ path: '../x' })).rejects.toMatchObject({ code: 'bad-path' });
});

test("a file's history follows its renames, with edits just before and after them", async () => {
  const hub = await hubWith({ 'a.md': 'one' });
  await hub.save({ 'a.md': 'two' });
  await hub.rename('a.md', 'b.md');
  await hub.edit({ 'b.md': 'three' });
  await hub.edit({ 'a.md': 'another file' });
  expect(await summaries(hub, { path: 'b.md' })).toEqual([
    'Edit b.md',
    'Rename a.md to b.md',
    'Edit a.md',
    'Add a.md',
  ]);
  expect(await textAt(hub, 'b.md', 'HEAD~4')).toBe('one');
});

test("the log stays right through the user's commit, amend, merge, reset and gc", async () => {
  const hub = await hubWith({ 'a.md': 'a' });
  await hub.turn('t1', { 'a.md': 'b' });
  for (const command of [
    ['commit', '--allow-empty', '-m', 'Mine\n\nCrewfold-Agent: cook'],
    ['commit', '--allow-empty', '--amend', '-m', 'Amended\n\nCrewfold-Agent: cook'],
    ['switch', '-c', 'side', 'HEAD~2'],
    ['commit', '--allow-empty', '-m', 'Side'],
    ['switch', 'main'],
    ['merge', 'side'],
    ['gc', '--prune=now'],
    ['reset', '--hard', 'HEAD~1'],
  ]) {
    hub.git(...command);
    const log = await hub.history.log();
    expect(log.map(({ commit }) => commit).sort()).toEqual(hub.git('rev-list', 'main').split('\n').sort());
    expect(log[0]?.commit).toBe(hub.git('rev-parse', 'main'));
    expect(log.filter(({ author }) => author !== 'user')).toMatchObject([{ turn: 't1' }]);
  }
});

test('a restart takes the log from the cache, and a damaged cache changes no answer', async () => {
  const cache = diskCache(tempFolder());
  const first = await hubWith({ 'a.md': 'a' }, { cache });
  await first.turn('t1', { 'a.md': 'b' });
  const log = await first.history.log();
  await first.close();
  const cached = await openHub(first.root, { cache, commits: false });
  const reads = vi.spyOn(ObjectStore.prototype, 'find');
  onTestFinished(() => reads.mockRestore());
  expect(await cached.history.log()).toEqual(log);
  expect(reads).not.toHaveBeenCalled();
  await cache.write('history-log', Buffer.from('{"format'));
  expect(await (await openHub(first.root, { cache, commits: false })).history.log()).toEqual(log);
});

test("showing a turn leaves out the user's edit in the middle of it", async () => {
  const hub = await hubWith({ 'a.md': 'one\n' });
  await hub.write({ name: 'cook', turn: 't1' }, { 'a.md': 'one\ntwo\n' });
  await hub.save({ 'a.md': 'one\ntwo\nmine\n' });
  await hub.turn('t1', { 'a.md': 'one\ntwo\nmine\nthree\n', 'b.bin': new Uint8Array([0, 1]) });
  const { commits, files } = await hub.history.show('t1');
  expect(commits).toHaveLength(2);
  expect(files.flatMap(({ patch }) => patch.match(/^\+\w+/gm) ?? [])).toEqual(['+two', '+three']);
  expect(files.at(-1)).toEqual({ path: 'b.bin', status: 'added', binary: true, patch: '' });
});

test('a commit is named by its prefix, a tag, or steps back from HEAD or a turn', async () => {
  const hub = await hubWith({ 'a.md': 'one' });
  const commit = await hub.turn('t1', { 'a.md': 'two' });
  hub.git('tag', '-a', 'v1', '-m', 'Release');
  await hub.edit({ 'a.md': 'three' });
  for (const ref of [commit, commit.slice(0, 7), 'v1', 'HEAD~1', 'HEAD^', 't1']) {
    expect(await textAt(hub, 'a.md', ref)).toBe('two');
  }
  expect(await textAt(hub, 'a.md', 't1~1')).toBe('one');
  for (const ref of ['HEAD~9', 'nothing', '../config', '']) {
    await expect(hub.history.show(ref)).rejects.toMatchObject({ code: 'unknown-revision' });
  }
});

test('a date finds the folder as it was then', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(2026, 2, 1, 23, 30) });
  onTestFinished(() => void vi.useRealTimers());
  const hub = await hubWith({ 'a.md': 'one' });
  vi.setSystemTime(new Date(2026, 2, 2, 9));
  await hub.edit({ 'a.md': 'two' });
  expect(await textAt(hub, 'a.md', '2026-03-01')).toBe('one');
  expect(await textAt(hub, 'a.md', (await hub.history.log())[0]?.date ?? '')).toBe('two');
  expect(await hub.history.fileAt('a.md', '2026-02-28')).toBeUndefined();
});

test.each([
  ['2026-03-01', new Date(2026, 2, 1, 23, 59, 59)],
  ['2026-03-01 08:15', new Date(2026, 2, 1, 8, 15)],
  ['2026-03-01T08:15:10+02:00', new Date('2026-03-01T06:15:10Z')],
  ['yesterday', new Date(2026, 2, 9, 23, 59, 59, 999)],
  ['2 hours ago', new Date(2026, 2, 10, 10)],
  ['1234', undefined],
])('%s is read as a date, or as none', (text, date) => {
  expect(parseDate(text, new Date(2026, 2, 10, 12))).toEqual(date);
});

test.each(['03/04/2026', '3.4.26', '2026-02-30', '2026-03-01T25:00'])('the date %s is refused', (text) => {
  expect(() => parseDate(text, new Date())).toThrow(/2026-03-31/);
});

test("a diff compares two moments, or one with today's files", async () => {
  const hub = await hubWith({ 'a.md': 'one\n', 'b/c.md': 'c\n' });
  await hub.turn('t1', { 'a.md': 'two\n' });
  await hub.save({ 'b/c.md': null, 'b/d.md': 'd\n' });
  const listed = async (query = {}) =>
    (await hub.history.diff(query)).map(({ status, path }) => `${status} ${path}`);
  expect(await listed()).toEqual(['removed b/c.md', 'added b/d.md']);
  expect(await listed({ from: 't1~1', path: 'a.md' })).toEqual(['changed a.md']);
  expect(await hub.history.diff({ from: 'HEAD~1', to: 't1' })).toMatchObject([
    { patch: '--- a/a.md\n+++ b/a.md\n@@ -1,1 +1,1 @@\n-one\n+two\n' },
  ]);
});

test('earlier versions can be read inside the queue, uncommitted ones first', async () => {
  const hub = await hubWith({ 'a.md': 'one' });
  await hub.save({ 'a.md': 'two' });
  const versions: string[] = [];
  await hub.folder.between(async () => {
    for await (const bytes of hub.history.earlierVersions('a.md'))
      versions.push(Buffer.from(bytes).toString());
  });
  expect(versions).toEqual(['two', 'one']);
});

const manyLines = (word: string) => Array.from({ length: 40_000 }, (_, n) => `${word} ${n}\n`).join('');

test.each([
  ['a last line without an end', 'a\nb', 'a\nc'],
  ['an emptied file', 'a\n', ''],
  ['Windows line ends', 'a\r\nb\r\n', 'a\r\nc\r\n'],
  ['a rewrite too large to search', `top\n${manyLines('old')}end`, `top\n${manyLines('new')}end`],
])('git applies the patch for %s', async (_name, before, after) => {
  const root = tempFolder({ 'a.md': before });
  const [file] = await patchesOf([{ path: 'a.md', before: contentOf(before), after: contentOf(after) }]);
  writeFileSync(join(root, 'patch'), file?.patch ?? '');
  gitIn(root)('apply', 'patch');
  expect(readFileSync(join(root, 'a.md'), 'utf8')).toBe(after);
});
