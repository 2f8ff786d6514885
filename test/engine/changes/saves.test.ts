import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import { contentOf } from '../../../src/engine/files/content.ts';
import { DiskStore } from '../../../src/engine/files/disk-store.ts';
import { MAX_FILE_BYTES } from '../../../src/engine/limits.ts';
import { openQueue } from '../../support/queue.ts';
import { tempFolder, writeFiles } from '../../support/temp.ts';

const shell = (root: string, script: string) =>
  execFileSync('sh', ['-ec', script], { cwd: root, stdio: 'pipe' });
const START = { 'notes/a.md': 'old\n', 'notes/b.md': 'other\n' };
const EDITED = { ...START, 'notes/a.md': 'new\n' };

const SAVES: [string, string, Record<string, string>][] = [
  ['in place, as VS Code saves', 'echo new > notes/a.md', EDITED],
  [
    'with a backup, as vim saves',
    'cd notes; : > 4913; rm 4913; mv a.md a.md~; echo new > a.md; rm a.md~',
    EDITED,
  ],
  ['through a temporary file', 'echo new > notes/a.md.tmp; mv notes/a.md.tmp notes/a.md', EDITED],
  [
    'with the same size and time',
    'cp -p notes/a.md t.tmp; echo new > notes/a.md; touch -r t.tmp notes/a.md',
    EDITED,
  ],
  ['by deleting', 'rm notes/a.md', { 'notes/b.md': 'other\n' }],
  ['by emptying', ': > notes/a.md', { ...START, 'notes/a.md': '' }],
  [
    'by moving a folder',
    'mkdir deep; mv notes deep/er',
    { 'deep/er/a.md': 'old\n', 'deep/er/b.md': 'other\n' },
  ],
  ['by putting a file where a folder was', 'rm -r notes; echo file > notes', { notes: 'file\n' }],
  ['by making the folder anew', 'rm -r notes; mkdir notes; echo new > notes/a.md', { 'notes/a.md': 'new\n' }],
];

test.each(SAVES)('a save %s is taken in while watching', async (_, script, expected) => {
  const root = tempFolder(START);
  const { queue, known } = await openQueue(root);
  await queue.watch();
  shell(root, script);
  await queue.settle();
  expect(await known()).toEqual(expected);
  // The folder is still watched afterwards.
  for (const path of Object.keys(expected)) fs.appendFileSync(`${root}/${path}`, 'more');
  await expect
    .poll(async () => Object.values(await known()).every((text) => String(text).endsWith('more')))
    .toBe(true);
});

test.each(SAVES)('a save %s is found at the next start', async (_, script, expected) => {
  const root = tempFolder(START);
  const first = await openQueue(root);
  await first.queue.rescan();
  shell(root, script);
  const { queue, known } = await openQueue(root, { state: first.state });
  await queue.rescan();
  expect(await known()).toEqual(expected);
});

test.each([true, false])('a move is one change that names the old path (watching: %s)', async (watching) => {
  const root = tempFolder(START);
  const { queue, changes } = await openQueue(root);
  await (watching ? queue.watch() : queue.rescan());
  shell(root, 'mv notes moved');
  await queue.settle();
  expect(
    changes.slice(1).map(({ files }) => files.map(({ from, path }) => `${from} > ${path}`).sort()),
  ).toEqual([
    [
      'notes/a.md > moved/a.md',
      'notes/b.md > moved/b.md',
      'undefined > notes/a.md',
      'undefined > notes/b.md',
    ],
  ]);
});

test('a file that becomes ignored is left out rather than deleted, and comes back when it no longer is', async () => {
  const root = tempFolder(START);
  const { queue, changes, known, at } = await openQueue(root);
  await queue.watch();
  writeFiles(root, { '.gitignore': 'notes/\n' });
  await queue.settle();
  expect(await known()).toEqual({ '.gitignore': 'notes/\n' });
  expect(changes.flatMap(({ files }) => files).filter(({ after, leftOut }) => !after && !leftOut)).toEqual(
    [],
  );
  fs.rmSync(at('.gitignore'));
  await expect.poll(known).toEqual(START);
  writeFiles(root, EDITED);
  await expect.poll(known).toEqual(EDITED);
});

test('links, nested repositories, huge files and odd names are named, and stop nothing else', async () => {
  const deep = `${'d/'.repeat(70)}a.md`;
  const root = tempFolder({
    ...START,
    'code/.git/HEAD': '',
    'code/a.md': '',
    'huge.bin': '',
    'a\\b.md': '',
    [deep]: '',
  });
  const { queue, known, at } = await openQueue(root);
  fs.truncateSync(at('huge.bin'), MAX_FILE_BYTES + 1);
  fs.symlinkSync(tempFolder({ 'secret.md': 'secret' }), at('out'));
  await queue.watch();
  expect(await known()).toEqual(START);
  const codes = () =>
    queue
      .diagnostics()
      .map(({ code }) => code)
      .sort();
  expect(codes()).toEqual(['bad-path', 'bad-path', 'file-too-large', 'link', 'nested-repository']);
  shell(root, 'rm -r out huge.bin code/.git d a?b.md');
  await expect.poll(codes).toEqual([]);
  await expect.poll(known).toEqual({ ...START, 'code/a.md': '' });
});

test('a folder that vanishes deletes nothing', async () => {
  const root = tempFolder(START);
  const { queue, known } = await openQueue(root);
  await queue.rescan();
  fs.renameSync(root, `${tempFolder()}/away`);
  await queue.settle();
  expect(await known()).toEqual(START);
  expect(queue.diagnostics()).toMatchObject([{ code: 'folder-gone' }]);
});

test('a save on a disk without the executable bit does not take it away', async () => {
  const root = tempFolder();
  const store = Object.assign(new DiskStore(root), { lacksModes: true });
  const { queue, at } = await openQueue(root, { store });
  await queue.change({ author: { name: 'user' } }, (draft) =>
    draft.write('run.sh', 'a\n', { executable: true }),
  );
  fs.chmodSync(at('run.sh'), 0o644);
  fs.writeFileSync(at('run.sh'), 'b\n');
  await queue.rescan();
  expect(queue.files.get('run.sh')).toMatchObject({ hash: contentOf('b\n').hash, executable: true });
});
