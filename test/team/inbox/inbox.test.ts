import { chmodSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { setAside } from '../../../src/engine/changes/set-aside.ts';
import { contentOf } from '../../../src/engine/files/content.ts';
import { openFolder } from '../../../src/engine/open-folder.ts';
import { dismissNotes } from '../../../src/team/inbox/dismiss.ts';
import { inbox } from '../../../src/team/inbox/note.ts';
import { restoreNote } from '../../../src/team/inbox/restore.ts';
import { tempFolder, writeFiles } from '../../support/temp.ts';
import { filesIn } from '../../support/tree.ts';

type Data = string | Uint8Array;

const TOP = '# Plan\n\nBuy stamps.\nWater the basil.\nFeed the cat.\n';
const BOTTOM = 'Pay the rent.\nSweep the yard.\nOil the gate.\n';
const plan = (day: string) => `${TOP}Call the bank on ${day} about the loan.\n${BOTTOM}`;
const binary = (byte: number) => Uint8Array.of(0, byte);

/** A folder in which `plan.md` holds `kept`, and a note holds `other`. */
async function withNote(history: boolean, kept: Data, other: Data, editNote = (text: string) => text) {
  const author = { name: 'cook' };
  const notes = setAside({
    kind: 'overlap',
    path: 'plan.md',
    author,
    kept: contentOf(kept),
    other: contentOf(other),
  });
  const [notePath = ''] = notes.keys();
  const root = tempFolder({
    'plan.md': kept,
    ...Object.fromEntries([...notes].map(([at, { bytes }]) => [at, bytes])),
  });
  writeFiles(root, { [notePath]: editNote(Buffer.from(notes.get(notePath)?.bytes ?? []).toString()) });
  const folder = await openFolder(root, { collections: { inbox }, history, watch: false });
  onTestFinished(() => folder.close());
  const restore = async (id = inbox.idOf(notePath)) => {
    await folder.settle();
    return restoreNote(folder, id);
  };
  return {
    root,
    folder,
    restore,
    at: (path: string) => join(root, path),
    read: (path = 'plan.md') => Buffer.from(filesIn(root)[path] ?? '', 'latin1').toString(),
    notes: () => Object.keys(filesIn(root)).filter((path) => path.startsWith('inbox/')),
    async save(files: Record<string, Data>) {
      writeFiles(root, files);
      await folder.settle();
    },
    async expectRefusal(code: string) {
      const before = filesIn(root);
      await expect(restore()).rejects.toMatchObject({ code });
      expect(filesIn(root)).toEqual(before);
    },
  };
}

describe.each([
  ['with history', true],
  ['without history', false],
])('%s', (_, history) => {
  test.each<[string, (text: string) => string]>([
    ['another word of the line', (text) => text.replace('loan', 'mortgage')],
    ['new lines above and below', (text) => `One.\nTwo.\n${text}Three.\n`],
    ['new lines right beside it', (text) => text.replace(/Call.*\n/, 'One.\n$&Two.\n')],
    ['its neighbours deleted', (text) => text.replace('Feed the cat.\n', '').replace('Pay the rent.\n', '')],
    ['Windows line ends and a byte order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['no last newline', (text) => text.trimEnd()],
  ])('a restore keeps a later edit: %s', async (_, edit) => {
    const { save, restore, read } = await withNote(history, plan('Monday'), plan('Friday'));
    await save({ 'plan.md': edit(plan('Monday')) });
    await restore();
    expect(read()).toBe(edit(plan('Friday')));
  });

  test('what a restore replaces can be had back', async () => {
    const { folder, restore, read, notes } = await withNote(history, plan('Monday'), plan('Friday'));
    const { replaced } = await restore();
    expect(notes()).toEqual(history ? [] : [`inbox/${replaced}.md`]);
    await (replaced ? restore(replaced) : folder.history?.undo('HEAD'));
    expect(read()).toBe(plan('Monday'));
  });

  test('words that were already copied back are not doubled', async () => {
    const { save, restore, read, notes } = await withNote(history, TOP, TOP + BOTTOM);
    await save({ 'plan.md': TOP + BOTTOM });
    expect(await restore()).toMatchObject({ status: 'unchanged', replaced: null });
    expect([read(), notes()]).toEqual([TOP + BOTTOM, []]);
  });

  test.each<[string, Data, Data, Data]>([
    ['the same word', plan('Monday'), plan('Friday'), plan('Sunday')],
    ['the whole file', plan('Monday'), plan('Friday'), 'Something else entirely.\n'],
    ['a binary file', binary(1), binary(2), binary(3)],
  ])('a restore is refused after a later change to %s', async (_, kept, other, later) => {
    const { save, expectRefusal } = await withNote(history, kept, other);
    await save({ 'plan.md': later });
    await expectRefusal('restore-overlap');
  });

  test('a restore follows a rename, and keeps the executable bit', async () => {
    const { at, restore, read } = await withNote(history, plan('Monday'), plan('Friday'));
    renameSync(at('plan.md'), at('todo.md'));
    chmodSync(at('todo.md'), 0o755);
    expect(await restore()).toMatchObject({ path: 'todo.md', status: 'changed' });
    expect([read('todo.md'), read()]).toEqual([plan('Friday'), '']);
    expect(statSync(at('todo.md')).mode & 0o100).toBe(0o100);
  });

  test.each<[string, Data, Data]>([
    ['short', 'Monday\r\n', 'Friday\r\n'],
    ['binary', binary(1), binary(2)],
  ])('a deleted %s file is made again', async (_, kept, other) => {
    const { at, restore, read, notes } = await withNote(history, kept, other);
    rmSync(at('plan.md'));
    expect(await restore()).toMatchObject({ status: 'added' });
    expect([read(), notes()]).toEqual([Buffer.from(other).toString(), []]);
  });

  test.each<[string, (note: string) => string]>([
    ['has no `kept`', (note) => note.replace(/^kept:.*\n/m, '')],
    ['was saved with Windows line ends', (note) => note.replaceAll('\n', '\r\n')],
    ['had its lines trimmed', (note) => note.replace(/ +$/gm, '')],
  ])('a note that %s is restored', async (_, edit) => {
    const { restore, read } = await withNote(history, 'Plan\n\nOn Monday', 'Plan\n\nOn Friday', edit);
    await restore();
    expect(read()).toBe('Plan\n\nOn Friday');
  });
});

test('with history a restore follows a file through renames and edits', async () => {
  const { at, folder, save, restore, read } = await withNote(true, plan('Monday'), plan('Friday'));
  renameSync(at('plan.md'), at('todo.md'));
  await folder.settle();
  await save({ 'todo.md': `One.\n${plan('Monday')}` });
  await folder.history?.commitPending();
  renameSync(at('todo.md'), at('jobs.md'));
  await restore();
  expect(read('jobs.md')).toBe(`One.\n${plan('Friday')}`);
});

test('a long deleted file comes back from history, and not in part without it', async () => {
  const [host, replica] = [
    await withNote(true, plan('Monday'), plan('Friday')),
    await withNote(false, plan('Monday'), plan('Friday')),
  ];
  for (const { at } of [host, replica]) rmSync(at('plan.md'));
  await host.restore();
  expect(host.read()).toBe(plan('Friday'));
  await replica.expectRefusal('no-file');
});

test('a whole other text is merged with later edits', async () => {
  const lines = (word: string) => Array.from({ length: 1100 }, (_, n) => `row ${n} is ${word}\n`).join('');
  const { save, restore, read, notes } = await withNote(true, lines('old'), lines('new'));
  expect(notes()).toHaveLength(2);
  await save({ 'plan.md': `Title\n${lines('old')}` });
  await restore();
  expect([read(), notes()]).toEqual([`Title\n${lines('new')}`, []]);
});

test.each<[string, string | RegExp, string, string]>([
  ['a line of its diff deleted', ' Feed the cat.\n', '', 'broken-note'],
  ['a line of its diff reworded', ' Feed the cat.', ' Feed the dog.', 'broken-note'],
  ['its end cut off', /```\n$/, '', 'broken-note'],
  ['its frontmatter left open', /\n---\n/, '\n', 'broken-note'],
  ['a file outside the folder', 'plan.md', '../plan.md', 'broken-note'],
  ["a file of git's", 'plan.md', '.git/config', 'broken-note'],
  ['an ignored file', 'plan.md', '.env', 'left-out'],
  ['a file behind a link', 'plan.md', 'link/plan.md', 'left-out'],
  ['an ignored copy', 'kind:', 'copy: .env\nkind:', 'broken-note'],
  ['another file as its copy', 'kind:', 'copy: other.md\nkind:', 'broken-note'],
  ['another kind', 'overlap', 'backup-failed', 'nothing-to-restore'],
])('a note with %s is not restored, and can be dismissed', async (_, from, to, code) => {
  const outside = tempFolder({ 'plan.md': plan('Monday') });
  const it = await withNote(false, plan('Monday'), plan('Friday'), (note) => note.replace(from, to));
  symlinkSync(outside, it.at('link'));
  await it.save({ '.env': plan('Monday'), 'other.md': 'Other' });
  await it.expectRefusal(code);
  await dismissNotes(it.folder, ['2']);
  expect(Object.keys(filesIn(it.root)).sort()).toEqual(['.env', 'other.md', 'plan.md']);
  expect(filesIn(outside)).toEqual({ 'plan.md': plan('Monday') });
});

test('notes are dismissed by a part of their id, all of them or none, with their copies', async () => {
  const { folder, save, notes } = await withNote(false, binary(1), binary(2));
  await save({ 'inbox/note.md': 'One', 'inbox/note-x1.md': 'Two', 'inbox/note-x2.md': 'Three' });
  await expect(dismissNotes(folder, ['note', 'note-x'])).rejects.toMatchObject({ code: 'ambiguous-note' });
  await expect(dismissNotes(folder, ['note', 'nothing'])).rejects.toMatchObject({ code: 'no-note' });
  expect(notes()).toHaveLength(5);
  await dismissNotes(folder, ['note', 'x1', 'note-x1', '2']);
  expect(notes()).toEqual(['inbox/note-x2.md']);
});
