import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { contentOf, textOf } from '../../../src/engine/files/content.ts';
import { DiskStore } from '../../../src/engine/files/disk-store.ts';
import { tempFolder } from '../../support/temp.ts';
import { filesIn } from '../../support/tree.ts';
import { conformsToFileStore, put } from './conformance.ts';

describe('the disk, as a file store', () => conformsToFileStore(() => new DiskStore(tempFolder())));

test('a replaced file keeps its mode', async () => {
  const root = tempFolder({ 'a.md': 'a' });
  fs.chmodSync(join(root, 'a.md'), 0o640);
  await put(new DiskStore(root), 'a.md', 'b');
  expect(fs.statSync(join(root, 'a.md')).mode & 0o777).toBe(0o640);
});

test('a read-only file is not replaced', async () => {
  const root = tempFolder({ 'a.md': 'a' });
  fs.chmodSync(join(root, 'a.md'), 0o444);
  await expect(new DiskStore(root).stage('a.md', contentOf('b'))).rejects.toThrow(/a\.md: it is read-only/);
  expect(filesIn(root)).toEqual({ 'a.md': 'a' });
});

test('nothing is read or written through a link', async () => {
  const outside = tempFolder({ 'secret.md': 'secret' });
  const root = tempFolder();
  fs.symlinkSync(outside, join(root, 'folder'));
  fs.symlinkSync(join(outside, 'secret.md'), join(root, 'file.md'));
  const store = new DiskStore(root);
  for (const path of ['file.md', 'folder/secret.md', 'folder/new/a.md']) {
    expect(await store.read(path)).toBeUndefined();
    await expect(store.stage(path, contentOf('x'))).rejects.toMatchObject({ code: 'link' });
  }
  expect((await store.list('folder')).size).toBe(0);
  expect(filesIn(outside)).toEqual({ 'secret.md': 'secret' });
});

test('a named pipe is not opened', async () => {
  const root = tempFolder();
  execFileSync('mkfifo', [join(root, 'pipe.md')]);
  expect(await new DiskStore(root).read('pipe.md')).toBeUndefined();
});

test('what is written through a handle from before the replacement is reported', async () => {
  const root = tempFolder({ 'log.md': 'one\n' });
  const store = new DiskStore(root);
  const handle = fs.openSync(join(root, 'log.md'), 'a');
  const late: unknown[] = [];
  const staged = await store.stage('log.md', contentOf('one\ntwo\n'));
  await staged.apply(contentOf('one\n').hash, (...versions) => late.push(versions.map(textOf)));
  fs.writeSync(handle, 'three\n');
  fs.closeSync(handle);
  store.close();
  expect(late).toEqual([['one\n', 'one\nthree\n']]);
});

test('removing the last file removes its folders, but for those that are kept', async () => {
  const root = tempFolder({ 'kept/a/b/c.md': 'c' });
  await put(new DiskStore(root, { keptFolders: ['kept'] }), 'kept/a/b/c.md', undefined);
  expect(fs.readdirSync(root, { recursive: true })).toEqual(['kept']);
});
