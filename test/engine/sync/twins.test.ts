import { renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TestHost } from './network.ts';

const TEXT = 'one two\n';

/** The host renames a file, and merges into it the copy that a replica has made under the same new name. */
async function copiedAndRenamed() {
  const host = await TestHost.start({ old: TEXT, other: 'other\n' });
  const replica = await host.join();
  await replica.disconnect();
  renameSync(`${host.root}/old`, `${host.root}/new`);
  await host.queue.settle();
  await replica.save({ new: TEXT });
  replica.connect();
  await replica.deliver('toHost');
  while (replica.toReplica.length > 0) await replica.deliver('toReplica');
  while (replica.toHost.length > 0) await replica.deliver('toHost');
  await replica.disconnect();
  return { host, replica };
}

test('rewriting the original takes no words from a copy that the host has merged into it', async () => {
  const { host, replica } = await copiedAndRenamed();
  await replica.save({ old: 'three\n' });
  await host.synced();
  expect(host.files.new).toBe(TEXT);
  expect(host.notes.join()).toMatch(/\+three/);
  expect(replica.files).toEqual(host.files);
});

test('deleting the original does not delete that copy', async () => {
  const { host, replica } = await copiedAndRenamed();
  rmSync(`${replica.root}/old`);
  await replica.queue.settle();
  await host.synced();
  expect([host.files.new, replica.files.new]).toEqual([TEXT, TEXT]);
});

test('once the replica has one file too, its edits count as usual', async () => {
  const { host, replica } = await copiedAndRenamed();
  await host.synced();
  await replica.save({ new: 'one three\n' });
  await host.synced();
  expect([host.files.new, host.notes]).toEqual(['one three\n', []]);
});
