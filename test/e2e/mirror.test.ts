import { randomBytes } from 'node:crypto';
import { appendFileSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newTeam, TestDevice } from '../support/crewfold.ts';
import { filesIn } from '../support/tree.ts';

const tipOf = (device: TestDevice, ref = 'HEAD') => device.git('rev-parse', ref).trim();
const keptBy = (device: TestDevice) =>
  device.git('for-each-ref', '--format=%(objectname)', 'refs/crewfold').split('\n').filter(Boolean);

async function expectMirrored(host: TestDevice, laptop: TestDevice) {
  const status = (device: TestDevice) => device.git('--no-optional-locks', 'status', '--porcelain');
  await expect
    .poll(() => [status(host), status(laptop), tipOf(laptop) === tipOf(host)])
    .toEqual(['', '', true]);
  expect(tipOf(laptop, 'host/main')).toBe(tipOf(host));
  laptop.git('fsck', '--strict');
}

test('joining brings the whole history, with large files and what git has packed', async () => {
  const host = await newTeam({ 'film.bin': randomBytes(3_000_000), 'a/b/c.md': 'One.\n' });
  await host.json('set', 'agents/assistant.md', 'description=First');
  host.git('gc', '--quiet');
  await host.serve();
  host.write({ 'a/b/c.md': 'Two.\n' });
  const laptop = await host.joinedBy(new TestDevice({ '.env': 'KEY=1' }));
  expect(laptop.git('log', '--stat')).toBe(host.git('log', '--stat'));
  laptop.expectCleanRepository();
  expect(keptBy(laptop)).toEqual([]);
});

test('a replica follows each commit, and then writes nothing', async () => {
  const host = await newTeam({ 'a.md': 'A\n', 'b/c.md': 'C\n' });
  await host.serve();
  const laptop = await host.joinedBy();
  await laptop.serve();
  renameSync(host.path('a.md'), host.path('moved.md'));
  rmSync(laptop.path('b'), { recursive: true });
  await expect.poll(() => [laptop.read('moved.md'), host.read('b/c.md')]).toEqual(['A\n', undefined]);
  await expectMirrored(host, laptop);

  const times = () =>
    readdirSync(laptop.path('.git'), { recursive: true, encoding: 'utf8' }).map(
      (name) => statSync(join(laptop.path('.git'), name)).mtimeMs,
    );
  await laptop.json('status');
  const before = times();
  await laptop.json('history');
  expect(times()).toEqual(before);
});

test('on Friday a replica undoes an earlier turn, and reads all of it while the host is away', async () => {
  const index = 'bots/assistant/AGENTS.md';
  const host = await newTeam({ [index]: 'Dentist at nine.\nGym at six.\n' });
  const hub = await host.serve();
  const laptop = await host.joinedBy();
  const versions = ['Dentist at ten.\nGym at six.\n', 'Dentist at ten.\nGym at seven.\n'];
  await host.addBrain(({ toolResults }) =>
    toolResults.length > 0
      ? { text: 'Done.' }
      : { calls: [{ name: 'write_note', input: { path: 'AGENTS.md', content: versions.shift() } }] },
  );
  const tuesday = (await laptop.json('say', 'assistant', 'Move the dentist.')).turn;
  await laptop.json('say', 'assistant', 'Move the gym.');
  appendFileSync(laptop.path(index), 'Buy milk.\n');
  await laptop.json('undo', tuesday);
  expect(laptop.read(index)).toBe('Dentist at nine.\nGym at seven.\nBuy milk.\n');
  laptop.expectCleanRepository();

  const [log, shown] = [await host.json('history'), await host.json('show', tuesday)];
  await hub.stop();
  expect(await laptop.json('history')).toEqual(log);
  expect(await laptop.json('show', tuesday)).toEqual(shown);
  appendFileSync(laptop.path(index), 'Buy eggs.\n');
  expect(await laptop.json('diff')).toMatchObject([{ patch: expect.stringContaining('+Buy eggs.') }]);
  expect(await laptop.run('undo', 'HEAD')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(hub.origin),
  });
});

test("a replica's earlier repository and its user's commits are kept, and their content syncs", async () => {
  const host = await newTeam();
  await host.serve();
  const laptop = new TestDevice({ 'own.md': 'Own.\n' });
  laptop.git('init', '--quiet', '--initial-branch=trunk');
  laptop.git('add', '.');
  laptop.git('commit', '--quiet', '-m', 'Before Crewfold');
  const earlier = tipOf(laptop);
  await host.joinedBy(laptop);
  await expectMirrored(host, laptop);

  laptop.write({ 'own.md': 'Own, and more.\n' });
  laptop.git('commit', '--quiet', '-am', 'By hand');
  const byHand = tipOf(laptop);
  await laptop.serve();
  await expect.poll(() => host.read('own.md')).toBe('Own, and more.\n');
  await expectMirrored(host, laptop);
  expect(keptBy(laptop).sort()).toEqual([earlier, byHand].sort());
  expect(host.git('log', '--format=%s')).not.toMatch(/Before Crewfold|By hand/);
});

test('sync waits while a replica has an old commit checked out', async () => {
  const host = await newTeam({ 'a.md': 'Old.\n' });
  await host.serve();
  const laptop = await host.joinedBy();
  await laptop.serve();
  host.write({ 'a.md': 'New.\n', 'b.md': 'B\n' });
  await expectMirrored(host, laptop);
  laptop.git('switch', '--quiet', '-c', 'past', 'HEAD~1');
  const past = tipOf(laptop);
  expect((await laptop.json('status')).paused).toContain('git switch main');
  host.write({ 'c.md': 'C\n' });
  await expect.poll(() => host.git('ls-files', 'c.md')).toBe('c.md\n');
  expect([tipOf(laptop), laptop.read('c.md')]).toEqual([past, undefined]);

  laptop.git('switch', '--quiet', 'main');
  await expectMirrored(host, laptop);
  expect(filesIn(laptop.root)).toMatchObject({ 'a.md': 'New.\n', 'b.md': 'B\n', 'c.md': 'C\n' });
});

test('a replica that lost its state merges from its last commit', async () => {
  const host = await newTeam({ 'trip.md': 'Leave on Monday by train.\n' });
  await host.serve();
  const laptop = await host.joinedBy();
  rmSync((await laptop.json('status')).state, { recursive: true });
  host.write({ 'trip.md': 'Leave on Friday by train.\n' });
  laptop.write({ 'trip.md': 'Leave on Monday by boat.\n' });
  await host.joinedBy(laptop);
  expect(host.read('trip.md')).toBe('Leave on Friday by boat.\n');
  expect(await host.json('list', 'inbox')).toEqual([]);
  await expectMirrored(host, laptop);
});

test('a host that is a shallow clone can be mirrored', async () => {
  const first = await newTeam();
  await first.json('set', 'agents/assistant.md', 'description=Second');
  const host = new TestDevice();
  host.git('clone', '--quiet', '--depth=1', `file://${first.root}`, '.');
  await host.json('host', 'take');
  await host.serve();
  await expectMirrored(host, await host.joinedBy());
});
