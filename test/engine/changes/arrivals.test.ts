import { readFileSync, rmSync, statSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import type { Draft } from '../../../src/engine/changes/change.ts';
import { DiskStore } from '../../../src/engine/files/disk-store.ts';
import { defineCollection, openFolder } from '../../../src/engine/index.ts';
import { MemoryState } from '../../../src/engine/state/memory-state.ts';
import { openQueue } from '../../support/queue.ts';
import { tempFolder } from '../../support/temp.ts';
import { filesIn } from '../../support/tree.ts';

const REMOTE = { author: { name: 'user', device: 'laptop' } };
const FILES = Object.fromEntries(
  Array.from({ length: 60 }, (_, n) => [`notes/${n % 3}/${n}.md`, `${`word${n} `.repeat(1000)}\n`]),
);
const writeAll = (draft: Draft) => {
  for (const [path, text] of Object.entries(FILES)) draft.write(path, text);
};

/** The files have arrived, and the device has died before flushing them. */
async function cutOff({ reboots } = { reboots: true }) {
  const [root, state] = [tempFolder(), new MemoryState()];
  const store = new DiskStore(root);
  if (reboots) vi.spyOn(store.bulk, 'bootedAt').mockReturnValue(1);
  const { queue, at, state: lost } = await openQueue(root, { store });
  await queue.change(REMOTE, writeAll);
  await state.write(new Map(await lost.entries('')));
  await queue.close();
  return { root, state, at };
}

test('files that a loss of power left missing, empty, cut off or zeroed are written again', async () => {
  const { root, state, at } = await cutOff();
  rmSync(at('notes/0/0.md'));
  truncateSync(at('notes/1/1.md'), 0);
  truncateSync(at('notes/2/2.md'), 4096);
  writeFileSync(at('notes/0/3.md'), readFileSync(at('notes/0/3.md')).fill(0, 4096));
  const { queue, changes } = await openQueue(root, { state });
  await queue.rescan();
  expect(filesIn(root)).toEqual(FILES);
  expect(changes).toEqual([]);
});

test('an edit made after such a crash is kept', async () => {
  const { root, state, at } = await cutOff();
  const [longer, shorter] = [`${FILES['notes/0/0.md']}mine\n`, 'word1 word1 '];
  writeFileSync(at('notes/0/0.md'), longer);
  writeFileSync(at('notes/1/1.md'), shorter);
  const { queue, known } = await openQueue(root, { state });
  await queue.rescan();
  expect(await known()).toMatchObject({ 'notes/0/0.md': longer, 'notes/1/1.md': shorter });
});

async function flushedBeforeReboot() {
  const root = tempFolder();
  const store = new DiskStore(root);
  vi.spyOn(store.bulk, 'bootedAt').mockReturnValue(1);
  const { queue, state, at } = await openQueue(root, { store });
  await queue.change(REMOTE, writeAll);
  await queue.close();
  return { root, state, at };
}

test.each([
  ['they were flushed', flushedBeforeReboot],
  ['only the process died', () => cutOff({ reboots: false })],
])('if %s, emptying or deleting one is an edit', async (_, arrive) => {
  const { root, state, at } = await arrive();
  rmSync(at('notes/0/0.md'));
  truncateSync(at('notes/1/1.md'), 0);
  const next = await openQueue(root, { state });
  await next.queue.rescan();
  expect(next.queue.files.has('notes/0/0.md')).toBe(false);
  expect((await next.known())['notes/1/1.md']).toBe('');
});

test('a file saved at the same moment is not replaced, and the executable bit arrives', async () => {
  const root = tempFolder();
  const { queue, at } = await openQueue(root);
  queue.addFollower({
    follow({ author }) {
      if (author.device) writeFileSync(at('both.md'), 'mine\n');
    },
  });
  await queue.change(REMOTE, (draft) => {
    writeAll(draft);
    draft.write('both.md', 'theirs\n');
    draft.write('run.sh', 'true\n', { executable: true });
  });
  await queue.rescan();
  const everything = Object.values(filesIn(root)).join();
  for (const word of ['mine', 'theirs']) expect(everything).toContain(word);
  expect(statSync(at('run.sh')).mode & 0o100).toBeTruthy();
});

test('nothing is written through a link that takes the place of a folder', async () => {
  const [root, outside] = [tempFolder(), tempFolder()];
  const { queue, at } = await openQueue(root);
  queue.addFollower({
    follow({ author }) {
      if (author.device) symlinkSync(outside, at('notes'));
    },
  });
  await queue.change(REMOTE, writeAll);
  expect(filesIn(outside)).toEqual({});
  expect(queue.diagnostics().map(({ code }) => code)).toContain('link');
});

test('the views show what arrived as it is by then, and tell subscribers once', async () => {
  const root = tempFolder();
  const notes = defineCollection({ glob: 'notes/**/*.md', schema: z.object({}) });
  const folder = await openFolder(root, { collections: { notes }, watch: false });
  const added: string[] = [];
  folder.views.subscribe(({ id }) => added.push(id));
  await folder.queue.change(REMOTE, writeAll);
  await folder.queue.change(REMOTE, (draft) => draft.remove('notes/0/0.md'));
  writeFileSync(join(root, 'notes/1/1.md'), 'edited\n');
  await folder.settle();
  expect(folder.views.collection('notes').get('1/1')?.body).toBe('edited');
  expect(folder.views.search('word2').map(({ id }) => id)).toEqual(['2/2']);
  expect(added).toHaveLength(59);
  await folder.close();
});
