import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hubWith } from './setup.ts';

const cook = { name: 'cook', turn: 't1' };

test('undoing a turn keeps the edit made after it, even on the same line and not yet seen', async () => {
  const hub = await hubWith({ 'a.md': 'Dinner is on Tuesday at the old place.\n', 'gone.md': 'gone' });
  await hub.turn('t1', {
    'a.md': 'Dinner is on Friday at the old place.\n',
    'gone.md': null,
    'new.md': 'new',
  });
  writeFileSync(join(hub.root, 'a.md'), 'Dinner is on Friday at the new place.\n');
  const { undone, commit, files } = await hub.history.undo('t1');
  expect(['a.md', 'gone.md', 'new.md'].map(hub.read)).toEqual([
    'Dinner is on Tuesday at the new place.\n',
    'gone',
    undefined,
  ]);
  expect([undone, ...files.map(({ status }) => status)]).toEqual(['t1', 'changed', 'added', 'removed']);
  expect(await hub.history.log({ limit: 1 })).toMatchObject([{ commit, author: 'user', undoes: 't1' }]);
  expect(hub.git('show', 'HEAD~1:a.md')).toContain('Friday at the new');
  await hub.expectSound();
});

test('undoing a turn keeps the edit made during it', async () => {
  const hub = await hubWith({ 'a.md': 'one\n\ntwo\n\nthree\n' });
  await hub.write(cook, { 'a.md': 'ONE\n\ntwo\n\nthree\n' });
  await hub.save({ 'a.md': 'ONE\n\nmine\n\nthree\n' });
  await hub.turn('t1', { 'a.md': 'ONE\n\nmine\n\nTHREE\n' });
  await hub.history.undo('t1');
  expect(hub.read('a.md')).toBe('one\n\nmine\n\nthree\n');
});

test('an overlap shows both sides and changes nothing', async () => {
  const hub = await hubWith({ 'a.md': 'on Tuesday\n', 'b.md': 'one' });
  await hub.turn('t1', { 'a.md': 'on Friday\n', 'b.md': 'two' });
  const last = await hub.edit({ 'a.md': 'on Sunday\n' });
  await expect(hub.history.undo('t1')).rejects.toMatchObject({
    kind: 'conflict',
    code: 'undo-overlap',
    message: expect.stringMatching(/a\.md:1.*Sunday.*Tuesday/s),
    details: { overlaps: [{ path: 'a.md' }] },
  });
  expect([hub.read('b.md'), hub.git('rev-parse', 'HEAD')]).toEqual(['two', last]);
});

test.each([
  ['deleted a file that the turn edited', { 'a.md': 'two' }, { 'a.md': null }],
  ['made anew a file that the turn deleted', { 'a.md': null }, { 'a.md': 'mine' }],
  ['replaced a binary file', { 'b.bin': new Uint8Array([0, 1]) }, { 'b.bin': new Uint8Array([0, 2]) }],
])('it is an overlap if the user %s', async (_name, turn, later) => {
  const hub = await hubWith({ 'a.md': 'one' });
  await hub.turn('t1', turn);
  await hub.edit(later);
  await expect(hub.history.undo('t1')).rejects.toMatchObject({ code: 'undo-overlap' });
});

test("a file that the turn made keeps what others added, and goes if only the turn's words are in it", async () => {
  const hub = await hubWith({});
  await hub.turn('t1', {
    'a.md': 'From the cook.\n',
    'b.md': 'One.\n\nTwo.\n',
    'c.md': 'c',
    'd.json': '{\n  "a": 1\n}\n',
  });
  await hub.edit({
    'a.md': 'From the cook.\nFrom me.\n',
    'b.md': 'One.\n',
    'c.md': null,
    'd.json': '{\n  "a": 1,\n  "b": 2\n}\n',
  });
  await hub.history.undo('t1');
  expect(['a.md', 'b.md', 'c.md'].map(hub.read)).toEqual(['From me.\n', undefined, undefined]);
  expect(JSON.parse(hub.read('d.json') ?? '')).toEqual({ b: 2 });
});

test('an undo follows later renames', async () => {
  const hub = await hubWith({ 'a.md': 'one' });
  await hub.turn('t1', { 'a.md': 'two' });
  await hub.rename('a.md', 'b.md');
  await hub.rename('b.md', 'c.md', { name: 'scout', turn: 'running' });
  await hub.history.undo('t1');
  expect(['a.md', 'b.md', 'c.md'].map(hub.read)).toEqual([undefined, undefined, 'one']);
});

test("a turn's renames are reversed, with the edits made since", async () => {
  const hub = await hubWith({ 'a.md': 'one\n\ntwo\n' });
  await hub.write(cook, { 'a.md': 'ONE\n\ntwo\n' });
  await hub.rename('a.md', 'b.md', cook);
  await hub.rename('b.md', 'c.md', cook);
  await hub.commit('t1');
  await hub.edit({ 'c.md': 'ONE\n\nmine\n' });
  await hub.history.undo('t1');
  expect(['a.md', 'b.md', 'c.md'].map(hub.read)).toEqual(['one\n\nmine\n', undefined, undefined]);
});

test('a second undo says so, until the undo is itself undone', async () => {
  const hub = await hubWith({ 'a.md': 'one' });
  const commit = await hub.turn('t1', { 'a.md': 'two' });
  const [first, second] = await Promise.allSettled([hub.history.undo('t1'), hub.history.undo('t1')]);
  expect([first.status, second]).toMatchObject(['fulfilled', { reason: { code: 'already-undone' } }]);
  await expect(hub.history.undo(commit)).rejects.toMatchObject({ code: 'already-undone' });
  await hub.history.undo('HEAD');
  expect(hub.read('a.md')).toBe('two');
  await hub.history.undo(commit);
  expect(hub.read('a.md')).toBe('one');
  await expect(hub.history.undo('t1')).rejects.toMatchObject({ code: 'already-undone' });
});

test('records stay, and the note to the bot is part of the same commit', async () => {
  const hub = await hubWith({});
  await hub.turn('t1', { 'a.md': 'a', 'conversations/cook.md': 'Done.\n' });
  await hub.history.undo('t1', {
    alsoWrite: async (draft, { turn, author, paths }) =>
      draft.write('conversations/cook.md', `Done.\nUndid ${turn} of ${author}: ${paths}\n`),
  });
  expect(hub.read('conversations/cook.md')).toBe('Done.\nUndid t1 of cook: a.md\n');
  expect((await hub.story()).at(-1)).toBe('user: a.md conversations/cook.md');
});

test('undoing a turn that only talked succeeds with no files', async () => {
  const hub = await hubWith({});
  await hub.turn('t1', { 'conversations/cook.md': 'Hello.\n' });
  expect(await hub.history.undo('t1')).toEqual({ undone: 't1', commit: null, files: [], missing: [] });
});

test('a dry run tells what would change, and changes nothing', async () => {
  const hub = await hubWith({ 'a.md': 'one' });
  await hub.turn('t1', { 'a.md': 'two' });
  expect(await hub.history.undo('t1', { dryRun: true })).toMatchObject({
    commit: null,
    files: [{ path: 'a.md' }],
  });
  expect(hub.read('a.md')).toBe('two');
});

test('a running turn is not undone', async () => {
  const hub = await hubWith({});
  await hub.write(cook, { 'a.md': 'a' });
  await expect(hub.history.undo('t1')).rejects.toMatchObject({ code: 'turn-running' });
});

test('restoring a file first commits what it replaces', async () => {
  const hub = await hubWith({ 'a.md': 'one' });
  writeFileSync(join(hub.root, 'a.md'), 'not yet seen');
  const { commit } = await hub.history.restore('a.md', 'HEAD');
  expect(hub.read('a.md')).toBe('one');
  expect(hub.git('show', `${commit}~1:a.md`)).toBe('not yet seen');
  await hub.expectSound();
});

test('restoring a folder brings back its files and deletes nothing', async () => {
  const hub = await hubWith({ 'notes/a.md': 'a', 'notes/deep/b.md': 'b', 'other.md': 'one' });
  await hub.turn('t1', {
    'notes/a.md': 'changed',
    'notes/deep/b.md': null,
    'notes/c.md': 'c',
    'other.md': 'two',
  });
  await hub.history.restore('notes', 't1~1');
  expect(['notes/a.md', 'notes/deep/b.md', 'notes/c.md', 'other.md'].map(hub.read)).toEqual([
    'a',
    'b',
    'c',
    'two',
  ]);
  await expect(hub.history.restore('notes/c.md', 't1~1')).rejects.toMatchObject({ code: 'not-in-history' });
});

test('a file that is now ignored is not overwritten, since history does not have it', async () => {
  const hub = await hubWith({ 'a.md': 'one' });
  await hub.turn('t1', { 'a.md': 'two' });
  await hub.edit({ '.gitignore': 'a.md\n', 'a.md': 'private' });
  await expect(hub.history.undo('t1')).rejects.toMatchObject({ code: 'left-out' });
  await expect(hub.history.restore('a.md', 't1')).rejects.toMatchObject({ code: 'left-out' });
  expect(hub.read('a.md')).toBe('private');
});
