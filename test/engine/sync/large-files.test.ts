import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hashOf } from '../../../src/engine/files/content.ts';
import { standInFor } from '../../../src/engine/files/stand-in.ts';
import { MAX_FILE_BYTES } from '../../../src/engine/limits.ts';
import { TestHost, type TestReplica } from './network.ts';

const SIZES = [
  ['of a few chunks', 3_000_000],
  ['too large for memory', MAX_FILE_BYTES + 1000],
] as const;
const CASES = SIZES.flatMap(([what, size]) =>
  (['host', 'replica'] as const).map((from) => [what, from, size] as const),
);

const hashAt = ({ root }: { root: string }, path: string) => hashOf(readFileSync(join(root, path)));

async function pair() {
  const host = await TestHost.start({ 'note.md': 'one\n' });
  return { host, replica: await host.join() };
}

async function deliverUntil(replica: TestReplica, done: () => boolean): Promise<void> {
  while (!done()) for (const way of ['toHost', 'toReplica'] as const) await replica.deliver(way);
}

test.each(CASES)(
  'a file %s from the %s lets edits pass, and resumes after a restart',
  async (_, from, size) => {
    const sides = await pair();
    const { host, replica } = sides;
    const [sender, receiver] = from === 'host' ? [host, replica] : [replica, host];
    const bytes = randomBytes(size);
    replica.bytes = 0;
    await sender.save({ 'film.bin': bytes });
    await deliverUntil(replica, () => replica.bytes > 0.2 * size);
    await sender.save({ 'note.md': 'two\n' });
    await deliverUntil(replica, () => readFileSync(join(receiver.root, 'note.md'), 'utf8') === 'two\n');
    expect(readdirSync(receiver.root)).not.toContain('film.bin');

    await deliverUntil(replica, () => (receiver.queue.blobs?.received(hashOf(bytes)) ?? 0) > 0.6 * size);
    await replica.disconnect();
    await receiver.stop();
    await receiver.open();
    replica.bytes = 0;
    await host.synced();
    expect(hashAt(receiver, 'film.bin')).toBe(hashOf(bytes));
    expect(replica.bytes).toBeLessThan(0.45 * size);
  },
);

test.each(SIZES)(
  'a file %s that both replace is kept both ways, and can be moved and deleted',
  async (_, size) => {
    const { host, replica } = await pair();
    const [first, ours, theirs] = [0, 1, 2].map(() => randomBytes(size)) as [Buffer, Buffer, Buffer];
    await host.save({ 'film.bin': first });
    await host.synced();
    await replica.disconnect();
    await host.save({ 'film.bin': ours });
    await replica.save({ 'film.bin': theirs });
    await host.synced();
    const copy = [...host.queue.files.keys()].find((path) => /^inbox\/.*film/.test(path)) ?? '';
    for (const side of [host, replica])
      expect([hashAt(side, 'film.bin'), hashAt(side, copy)]).toEqual([ours, theirs].map(hashOf));

    replica.bytes = 0;
    renameSync(join(replica.root, 'film.bin'), join(replica.root, 'moved.bin'));
    rmSync(join(replica.root, copy));
    await replica.save({});
    await host.synced();
    expect([hashAt(host, 'moved.bin'), replica.bytes < 10_000]).toEqual([hashOf(ours), true]);
    expect([...host.queue.files.keys()].filter((path) => path.endsWith('.bin'))).toEqual(['moved.bin']);
  },
);

test('a damaged part is thrown away, and never written as the file', async () => {
  const { host, replica } = await pair();
  const bytes = randomBytes(1_000_000);
  writeFileSync(join(replica.blobs, `${hashOf(bytes)}.part`), 'rubbish');
  await host.save({ 'film.bin': bytes });
  await replica.synced();
  expect(replica.session?.diagnostics()).toMatchObject([{ message: expect.stringContaining('damaged') }]);
  await replica.disconnect();
  await replica.synced();
  expect(hashAt(replica, 'film.bin')).toBe(hashOf(bytes));
});

test('a file whose bytes read as a stand-in travels as itself', async () => {
  const { host, replica } = await pair();
  const bytes = standInFor({ hash: 'a'.repeat(40), size: 5 });
  await replica.save({ 'odd.bin': bytes });
  await host.synced();
  expect(hashAt(host, 'odd.bin')).toBe(hashOf(bytes));
});
