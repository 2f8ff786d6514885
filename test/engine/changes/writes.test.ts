import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import { appendLines } from '../../../src/engine/changes/append.ts';
import { DiskStore } from '../../../src/engine/files/disk-store.ts';
import { openQueue } from '../../support/queue.ts';
import { tempFolder, writeFiles } from '../../support/temp.ts';
import { filesIn } from '../../support/tree.ts';

const BOT = { author: { name: 'bot', turn: 't1' } };

test('a change to several files does nothing if one of them cannot be written', async () => {
  const root = tempFolder({ 'a.md': 'a', 'b.md': 'b' });
  const { queue, at, known } = await openQueue(root);
  await queue.rescan();
  fs.chmodSync(at('b.md'), 0o444);
  const change = queue.change(BOT, (draft) => {
    for (const path of ['a.md', 'b.md', 'new/c.md']) draft.write(path, 'changed');
  });
  await expect(change).rejects.toMatchObject({ code: 'read-only' });
  expect([filesIn(root), await known()]).toEqual([
    { 'a.md': 'a', 'b.md': 'b' },
    { 'a.md': 'a', 'b.md': 'b' },
  ]);
});

test('a change that a crash cut in two is finished at the next start, merged with saves made since', async () => {
  const root = tempFolder({ 'a.md': 'one two\n', 'b.md': 'one two\n', 'c.md': 'c\n' });
  const dying = new DiskStore(root);
  const stage = dying.stage.bind(dying);
  dying.stage = async (path, content) => {
    const staged = await stage(path, content);
    const die = () => {
      staged.discard();
      throw new Error('killed');
    };
    return path === 'a.md' ? staged : { ...staged, apply: die };
  };
  const first = await openQueue(root, { store: dying });
  await first.queue.rescan();
  await first.queue.change(BOT, (draft) => {
    for (const path of ['a.md', 'b.md', 'new.md']) draft.write(path, 'ONE two\n');
    draft.remove('c.md');
  });
  expect(filesIn(root)).toEqual({ 'a.md': 'ONE two\n', 'b.md': 'one two\n', 'c.md': 'c\n' });

  writeFiles(root, { 'b.md': 'one TWO\n' });
  const { queue, changes } = await openQueue(root, { state: first.state });
  await queue.rescan();
  expect(filesIn(root)).toEqual({ 'a.md': 'ONE two\n', 'b.md': 'ONE TWO\n', 'new.md': 'ONE two\n' });
  expect(changes).toMatchObject([{ author: { name: 'user' }, files: [{ path: 'b.md' }] }]);
});

test('a save that lands while a change is being made is merged, under its own author', async () => {
  const root = tempFolder({ 'a.md': 'one two\n' });
  const { queue, changes } = await openQueue(root);
  await queue.rescan();
  await queue.change(BOT, async (draft) => {
    await draft.read('a.md');
    writeFiles(root, { 'a.md': 'one TWO\n' });
    draft.write('a.md', 'ONE two\n');
  });
  expect(filesIn(root)).toEqual({ 'a.md': 'ONE TWO\n' });
  expect(changes.map(({ author }) => author.name)).toEqual(['user', 'bot', 'user']);
});

test('lines that another process appends meanwhile are each there once', async () => {
  const root = tempFolder({ 'log.md': '' });
  const { queue, at, notes } = await openQueue(root);
  await queue.watch();
  const script = `let n = 0; const timer = setInterval(() => {
    fs.appendFileSync(process.argv[1], 'theirs' + n + '\\n'); if (++n === 300) clearInterval(timer) }, 1)`;
  const other = spawn(process.execPath, ['-e', script, at('log.md')]);
  const ended = once(other, 'exit');
  const lines = Array.from({ length: 300 }, (_, n) => `theirs${n}`);
  for (let n = 0; other.exitCode === null; n++) {
    await queue.change(BOT, (draft) => appendLines(draft, 'log.md', `ours${n}\n`));
    lines.push(`ours${n}`);
  }
  await ended;
  await queue.close();
  expect(fs.readFileSync(at('log.md'), 'utf8').trim().split('\n').sort()).toEqual(lines.sort());
  expect(notes()).toEqual([]);
});

test.each([
  ['.env', 'left-out'],
  ['a.md/b.md', 'path-taken'],
  ['folder', 'path-taken'],
  ['../out.md', 'bad-path'],
])('writing %s is refused', async (path, code) => {
  const files = { 'a.md': 'a', 'folder/b.md': 'b', '.env': 'KEY=1' };
  const root = tempFolder(files);
  const { queue } = await openQueue(root);
  await queue.rescan();
  await expect(queue.change(BOT, (draft) => draft.write(path, 'x'))).rejects.toMatchObject({ code });
  expect(filesIn(root)).toEqual(files);
});

async function staleSave(msLater: number, save: string) {
  const root = tempFolder({ 'a.md': '# Plan\n\nCall the bank.\n' });
  let now = 0;
  const { queue, notes } = await openQueue(root, { now: () => now });
  await queue.rescan();
  for (const line of ['Buy stamps.\n', 'Water tulips.\n'])
    await queue.change(BOT, (draft) => appendLines(draft, 'a.md', line));
  now += msLater;
  writeFiles(root, { 'a.md': save });
  await queue.settle();
  return { text: filesIn(root)['a.md'], notes: notes() };
}

test('a save from an editor that could not have seen the last writes keeps them', async () => {
  expect(await staleSave(1500, '# My plan\n\nCall the bank.\n')).toEqual({
    text: '# My plan\n\nCall the bank.\nBuy stamps.\nWater tulips.\n',
    notes: [],
  });
});

test('later such a save stands, and the inbox offers the dropped words', async () => {
  expect(await staleSave(60_000, '# My plan\n\nCall the bank.\n')).toEqual({
    text: '# My plan\n\nCall the bank.\n',
    notes: [expect.stringContaining('+Buy stamps.\n+Water tulips.')],
  });
});

test('going back to exactly the earlier version is meant', async () => {
  expect(await staleSave(0, '# Plan\n\nCall the bank.\n')).toEqual({
    text: '# Plan\n\nCall the bank.\n',
    notes: [],
  });
});

test.each([
  ['the words that an agent just put into a line', BOT, 'Meet on\n', 'Meet on Monday\n', 'Meet on Tuesday\n'],
  [
    "the user's own set",
    { author: { name: 'user' }, summary: 'Set' },
    'a: 1\n',
    'a: 1\ntools: Write\n',
    'a: 1\nb: 2\n',
  ],
])('a quick correction of %s stands', async (_, cause, before, written, saved) => {
  const root = tempFolder({ 'a.md': before });
  const { queue } = await openQueue(root, { now: () => 0 });
  await queue.rescan();
  await queue.change(cause, (draft) => draft.write('a.md', written));
  writeFiles(root, { 'a.md': saved });
  await queue.settle();
  expect(filesIn(root)['a.md']).toBe(saved);
});

test('a program that keeps a file open loses nothing, however often the file is replaced', async () => {
  const root = tempFolder({ 'log.md': 'start\n' });
  const { queue, at } = await openQueue(root);
  await queue.watch();
  const handle = fs.openSync(at('log.md'), 'a');
  for (let n = 0; n < 100; n++)
    await queue.change(BOT, (draft) => appendLines(draft, 'log.md', `ours${n}\n`));
  for (const line of ['late\n', 'later\n']) {
    fs.writeSync(handle, line);
    await expect.poll(() => filesIn(root)['log.md']).toContain(line);
  }
  fs.closeSync(handle);
  expect(filesIn(root)['log.md']?.match(/ours/g)).toHaveLength(100);
});

test('a stale save that meets a second write keeps the first one too', async () => {
  const root = tempFolder({ 'a.md': 'top\n\nmiddle\n\nend\n' });
  const { queue } = await openQueue(root, { now: () => 0 });
  await queue.rescan();
  await queue.change(BOT, (draft) => draft.write('a.md', 'top first\n\nmiddle\n\nend\n'));
  await queue.change(BOT, async (draft) => {
    await draft.read('a.md');
    writeFiles(root, { 'a.md': 'top\n\nmiddle\n\nend saved\n' });
    draft.write('a.md', 'top first\n\nmiddle second\n\nend\n');
  });
  expect(filesIn(root)).toEqual({ 'a.md': 'top first\n\nmiddle second\n\nend saved\n' });
});

test('a save on top of a write that landed just before a crash doubles nothing', async () => {
  const root = tempFolder({ 'a.md': 'one\n' });
  const dying = new DiskStore(root);
  const first = await openQueue(root, { store: dying });
  await first.queue.rescan();
  dying.flush = async () => {
    first.state.write = () => Promise.reject(new Error('killed'));
  };
  await first.queue.change(BOT, (draft) => draft.write('a.md', 'one\ntwo\n'));
  Reflect.deleteProperty(first.state, 'write');
  writeFiles(root, { 'a.md': 'one\ntwo three\n' });
  await (await openQueue(root, { state: first.state })).queue.rescan();
  expect(filesIn(root)).toEqual({ 'a.md': 'one\ntwo three\n' });
});

test('a line appended to a replaced file just before a crash is taken in at the next start', async () => {
  const [root, replaced] = [tempFolder({ 'log.md': 'start\n' }), tempFolder()];
  const first = await openQueue(root, { store: new DiskStore(root, { replaced }) });
  await first.queue.rescan();
  const handle = fs.openSync(first.at('log.md'), 'a');
  await first.queue.change(BOT, (draft) => appendLines(draft, 'log.md', 'ours\n'));
  // What a kill leaves: the kept file, with a line that nobody has looked at.
  const left = tempFolder();
  fs.cpSync(replaced, left, { recursive: true });
  fs.closeSync(handle);
  await first.queue.close();
  expect(fs.readdirSync(replaced)).toEqual([]);
  fs.appendFileSync(`${left}/${fs.readdirSync(left)[0]}`, 'late\n');

  await (
    await openQueue(root, { state: first.state, store: new DiskStore(root, { replaced: left }) })
  ).queue.rescan();
  expect(filesIn(root)).toEqual({ 'log.md': 'start\nours\nlate\n' });
});
