import { randomBytes } from 'node:crypto';
import { appendFileSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { newTeam, TestDevice } from '../support/crewfold.ts';
import { filesIn } from '../support/tree.ts';

async function pair(files: Record<string, string> = {}) {
  const host = await newTeam(files);
  const hub = await host.serve();
  const laptop = await host.joinedBy();
  expect(filesIn(laptop.root)).toEqual(filesIn(host.root));
  return { host, hub, laptop };
}

test('creates, edits, renames and deletes travel both ways, and key files do not', async () => {
  const { host, hub, laptop } = await pair();
  await laptop.serve();
  for (const [from, to] of [
    [host, laptop],
    [laptop, host],
  ] as const) {
    from.write({ '.env': from.root, 'memory/a.md': 'One.\n' });
    await expect.poll(() => to.read('memory/a.md')).toBe('One.\n');
    appendFileSync(from.path('memory/a.md'), 'Two.\n');
    await expect.poll(() => to.read('memory/a.md')).toBe('One.\nTwo.\n');
    renameSync(from.path('memory/a.md'), from.path('memory/b.md'));
    await expect.poll(() => to.json('list', 'facts')).toMatchObject([{ id: 'b', text: 'One.\nTwo.' }]);
    rmSync(from.path('memory/b.md'));
    await expect.poll(() => to.read('memory/b.md')).toBeUndefined();
  }
  expect([host.read('.env'), laptop.read('.env')]).toEqual([host.root, laptop.root]);
  await expect
    .poll(() => laptop.json('status'))
    .toMatchObject({ role: 'replica', connected: true, unsent: 0 });
  expect(await host.json('status')).toMatchObject({ role: 'host', devices: [{ connected: true }] });
  await hub.stop();
  host.expectCleanRepository();
});

test('edits made while both hubs were off merge inside the file', async () => {
  const { host, hub, laptop } = await pair({
    'memory/a.md': '---\ntitle: Trip\n---\nLeave on Monday by train.\n',
  });
  await hub.stop();
  await host.json('set', 'memory/a.md', 'importance=2');
  host.write({ 'memory/a.md': String(host.read('memory/a.md')).replace('Monday', 'Friday') });
  await laptop.json('set', 'memory/a.md', 'title=Holiday');
  laptop.write({ 'memory/a.md': String(laptop.read('memory/a.md')).replace('train', 'boat') });
  await laptop.serve();
  expect(await laptop.json('status')).toMatchObject({ connected: false, unsent: 1 });
  expect(await laptop.run('undo', 'HEAD')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(hub.origin),
  });

  await host.serve();
  const merged = '---\ntitle: Holiday\nimportance: 2\n---\nLeave on Friday by boat.\n';
  await expect.poll(() => [host.read('memory/a.md'), laptop.read('memory/a.md')]).toEqual([merged, merged]);
});

test.each([true, false])(
  'a replica has the host run turns and undo them (its hub running: %s)',
  async (running) => {
    const { host, laptop } = await pair();
    if (running) await laptop.serve();
    const calls = [{ name: 'remember', input: { text: 'Likes tea.' } }];
    const model = await host.addBrain(({ toolResults }) =>
      toolResults.length > 0 ? { text: 'Noted.' } : { calls },
    );
    appendFileSync(laptop.path('agents/assistant.md'), 'Edited on the laptop.\n');
    expect(await laptop.run('say', 'assistant', 'I like tea')).toMatchObject({ code: 0, stdout: 'Noted.\n' });
    expect(model.requests[0]?.system).toContain('Edited on the laptop.');
    expect(laptop.read('memory/notes/likes-tea.md')).toContain('Likes tea.');
    await laptop.json('undo', (await laptop.json('history'))[0].turn);
    expect(filesIn(laptop.root)).toEqual(filesIn(host.root));
    expect(await laptop.json('list', 'facts')).toEqual([]);
  },
);

test('joining with files of its own merges, and replaces nothing in silence', async () => {
  const host = await newTeam({ 'same.md': 'Same.', 'both.md': 'From the host.' });
  await host.serve();
  const laptop = await host.joinedBy(
    new TestDevice({ 'same.md': 'Same.', 'both.md': 'From the laptop.', 'own.md': 'Own.' }),
  );
  expect(filesIn(laptop.root)).toEqual(filesIn(host.root));
  expect(filesIn(host.root)).toMatchObject({
    'same.md': 'Same.',
    'both.md': 'From the host.',
    'own.md': 'Own.',
  });
  expect(await host.json('list', 'inbox')).toMatchObject([
    { body: expect.stringContaining('From the laptop.') },
  ]);
});

test('a link works once, and never for the folder that made it', async () => {
  const host = await newTeam();
  await host.serve();
  const { url } = await host.json('pair');
  expect(await host.run('join', url)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('this very folder'),
  });
  await new TestDevice().json('join', url);
  const late = new TestDevice();
  expect(await late.run('join', url)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has been used'),
  });
  expect(filesIn(late.root)).toEqual({});
});

test('lines appended on both devices at once end up on both, each once', async () => {
  const { host, laptop } = await pair({ 'log.md': 'Log\n' });
  await laptop.serve();
  const lines = ['Log'];
  for (let n = 0; n < 100; n++) {
    const device = n % 2 ? host : laptop;
    lines.push(`entry${n}`);
    appendFileSync(device.path('log.md'), `entry${n}\n`);
    if (n % 10 === 0) await expect.poll(() => host.read('log.md')).toContain(`entry${n}\n`);
  }
  const sorted = (device: TestDevice) => device.read('log.md')?.trim().split('\n').sort();
  await expect.poll(() => [sorted(host), sorted(laptop)]).toEqual([lines.sort(), lines]);
  await expect.poll(() => host.read('log.md') === laptop.read('log.md')).toBe(true);
});

test.each([
  ['host', 'restore'],
  ['host', 'confirm'],
  ['laptop', 'restore'],
  ['laptop', 'confirm'],
] as const)('a mass deletion on the %s waits for the answer "%s"', async (side, answer) => {
  const sides = await pair(
    Object.fromEntries(Array.from({ length: 1200 }, (_, n) => [`notes/${n}.md`, `Note ${n}`])),
  );
  const { host, laptop } = sides;
  await laptop.serve();
  const [here, other] = side === 'host' ? [host, laptop] : [laptop, host];
  const before = filesIn(other.root);
  rmSync(here.path('notes'), { recursive: true });
  await expect.poll(async () => (await here.json('deletions')).length).toBe(1200);
  expect((await here.json('status')).paused).toContain('crewfold deletions confirm');
  expect(filesIn(other.root)).toEqual(before);

  await here.json('deletions', answer);
  const counts = () => [here, other].map(({ root }) => Object.keys(filesIn(root)).length);
  const count = Object.keys(before).length - (answer === 'confirm' ? 1200 : 0);
  await expect.poll(counts).toEqual([count, count]);
  await expect.poll(() => laptop.json('status')).toSatisfy((status) => status.unsent === 0 && !status.paused);
});

test('a smaller folder is deleted everywhere without a question', async () => {
  const { host, laptop } = await pair(
    Object.fromEntries([...'abcdefghij'].map((name, n) => [`d${n % 2}/${name}.md`, name])),
  );
  await laptop.serve();
  rmSync(host.path('d0'), { recursive: true });
  rmSync(laptop.path('d1'), { recursive: true });
  await expect.poll(() => [host.read('d1/b.md'), laptop.read('d0/a.md')]).toEqual([undefined, undefined]);
});

test('joining again with an emptied folder, or after init, fills it and leaves no note', async () => {
  const { host, laptop } = await pair({ 'a.md': 'A' });
  const files = filesIn(host.root);
  for (const path of Object.keys(files)) rmSync(laptop.path(path));
  for (const other of [laptop, await newTeam()]) {
    await host.joinedBy(other);
    expect([filesIn(host.root), filesIn(other.root)]).toEqual([files, files]);
  }
});

test('a file too large for git travels both ways, and stays out of history', async () => {
  const { host, hub, laptop } = await pair({ 'grows.bin': 'small' });
  await laptop.serve();
  const [first, second] = [randomBytes(34_000_000), randomBytes(34_000_000)];
  const holds = (device: TestDevice, path: string, bytes: Buffer) =>
    expect.poll(() => readFileSync(device.path(path)).equals(bytes), { interval: 100 }).toBe(true);
  // In one step, since half of such a file is small enough to be committed.
  const put = (device: TestDevice, path: string, bytes: Buffer) => {
    writeFileSync(`${device.home}/whole`, bytes);
    renameSync(`${device.home}/whole`, device.path(path));
  };
  put(host, 'grows.bin', first);
  await holds(laptop, 'grows.bin', first);
  put(laptop, 'grows.bin', second);
  put(laptop, 'new.bin', first);
  await holds(host, 'grows.bin', second);
  await holds(host, 'new.bin', first);
  expect(await host.run('restore', 'grows.bin', '--at', 'HEAD')).toMatchObject({ code: 1 });
  await hub.stop();
  expect(host.git('show', 'HEAD:grows.bin')).toBe('small');
  expect(host.git('ls-files')).not.toContain('new.bin');
  host.git('fsck', '--strict');
});
