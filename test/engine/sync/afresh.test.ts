import { renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { contentOf } from '../../../src/engine/files/content.ts';
import { MemoryState } from '../../../src/engine/state/memory-state.ts';
import { writeFiles } from '../../support/temp.ts';
import { filesIn } from '../../support/tree.ts';
import { TestHost } from './network.ts';

const START = {
  both: 'one two three\n',
  newer: 'old\n',
  moved: 'moves\n',
  deleted: 'goes\n',
  dropped: 'goes too\n',
  same: 'same\n',
};

/** Both sides work apart, and then one of them loses its state. */
async function apart(loser: 'host' | 'replica', inHistory: boolean) {
  const host = await TestHost.start(START);
  const replica = await host.join();
  await host.stop();
  await replica.stop();
  for (const text of inHistory ? Object.values(START) : []) host.history.add(contentOf(text).hash);
  writeFiles(host.root, { both: 'ONE two three\n', newer: 'new\n' });
  renameSync(`${host.root}/moved`, `${host.root}/there`);
  rmSync(`${host.root}/deleted`);
  writeFiles(replica.root, { both: 'one two THREE\n' });
  rmSync(`${replica.root}/dropped`);
  ({ host, replica })[loser].state = new MemoryState();
  await host.open();
  await replica.open();
  return { host, replica };
}

test("a host that lost its state merges from the replica's bases, where its history holds them", async () => {
  const { host, replica } = await apart('host', true);
  await host.synced();
  expect(filesIn(host.root)).toEqual({
    both: 'ONE two THREE\n',
    newer: 'new\n',
    there: 'moves\n',
    same: 'same\n',
  });
  expect(filesIn(replica.root)).toEqual(filesIn(host.root));
});

test('where it does not, what only the replica has comes back, and the inbox has the other side', async () => {
  const { host, replica } = await apart('host', false);
  await host.synced();
  expect(host.files).toMatchObject({ both: 'ONE two three\n', newer: 'new\n', deleted: 'goes\n' });
  expect(host.notes.join()).toMatch(/\+one two THREE/);
  expect(host.notes.join()).toMatch(/\+old/);
  expect(filesIn(replica.root)).toEqual(filesIn(host.root));
});

test('a replica that lost its state merges from its last commit, and deletes nothing on the host', async () => {
  const { host, replica } = await apart('replica', true);
  const committed = new Map(Object.entries(START).map(([path, text]) => [path, contentOf(text)]));
  replica.tracking.lastCommitted = async (path) => committed.get(path);
  await host.synced();
  const { moved, deleted: _, ...kept } = START;
  expect(filesIn(host.root)).toEqual({ ...kept, both: 'ONE two THREE\n', newer: 'new\n', there: moved });
  expect(filesIn(replica.root)).toEqual(filesIn(host.root));
});

test('a rename on a replica that lost its state is still a rename', async () => {
  const { host, replica } = await apart('replica', true);
  renameSync(`${replica.root}/newer`, `${replica.root}/renamed`);
  await replica.queue.settle();
  const committed = new Map(Object.entries(START).map(([path, text]) => [path, contentOf(text)]));
  replica.tracking.lastCommitted = async (path) => committed.get(path);
  await host.synced();
  expect([host.files.newer, host.files.renamed]).toEqual([undefined, 'new\n']);
  expect(filesIn(replica.root)).toEqual(filesIn(host.root));
});

test.each([
  ['has all of it', 'a\nb\nx\nc\nhost\n', 'a\nb\nx y\nc\nhost\n'],
  ['has none of it', 'b\nc\nhost\n', 'a\nb\nx y\nc\nhost\n'],
  ['is still at the commit', 'b\nc\n', 'a\nb\nx y\nc\n'],
  ['has a part of it', 'b\nx\nc\nhost\n', undefined],
])('a base that was never committed, where the new host %s', async (_, hosts, merged) => {
  const committed = contentOf('b\nc\n');
  const host = await TestHost.start({ list: 'a\nb\nx\nc\n' });
  const replica = await host.join();
  await host.stop();
  writeFiles(host.root, { list: hosts });
  host.state = new MemoryState();
  host.history.add(committed.hash);
  await host.open();
  replica.tracking.lastCommitted = async () => committed;
  await replica.save({ list: 'a\nb\nx y\nc\n' });
  await host.synced();
  expect([host.files.list, host.notes.length]).toEqual(merged ? [merged, 0] : [hosts, 1]);
  expect(filesIn(replica.root)).toEqual(filesIn(host.root));
});

test('what git puts in a paused replica is never sent', async () => {
  const host = await TestHost.start({ a: 'main\n' });
  const replica = await host.join();
  let reason: string | undefined = 'HEAD is on another branch.';
  replica.tracking.pause = { reason: () => reason, isBrief: () => false };
  await replica.save({ a: 'other\n' });
  await host.save({ a: 'main\nmore\n' });
  await replica.deliver('toReplica');
  expect([replica.toHost, replica.files]).toEqual([[], { a: 'other\n' }]);
  await replica.save({ a: 'main\n' });
  reason = undefined;
  await host.synced();
  expect([host.files, replica.files]).toEqual([{ a: 'main\nmore\n' }, { a: 'main\nmore\n' }]);
});
