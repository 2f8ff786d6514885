import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callApi } from '../../src/hub/api-client.ts';
import { newTeam, TestDevice } from '../support/crewfold.ts';
import { filesIn } from '../support/tree.ts';

const TRIP = 'Leave on Monday by train.\n';

const tipOf = (device: TestDevice) => device.git('rev-parse', 'HEAD').trim();
const roleOf = async (device: TestDevice) => (await device.json('status')).role;
const deviceData = async (device: TestDevice) =>
  JSON.parse(readFileSync(join((await device.json('status')).state, 'device.json'), 'utf8'));
const runsIn = (device: TestDevice) =>
  Object.entries(filesIn(device.root)).flatMap(([path, text]) =>
    path.startsWith('runs/') ? text.trim().split('\n') : [],
  );

/** Each side edits one word of the same line and runs a turn, while neither knows of the other. */
async function workApart(old: TestDevice, next: TestDevice) {
  old.write({ 'trip.md': TRIP.replace('train', 'boat'), 'late.md': 'Written late.\n' });
  next.write({ 'trip.md': TRIP.replace('Monday', 'Friday') });
  const calls = [{ name: 'remember', input: { text: 'Likes tea.' } }];
  await old.addBrain(({ toolResults }) => (toolResults.length > 0 ? { text: 'Noted.' } : { calls }));
  await next.addBrain(() => ({ text: 'Hello.' }));
  const { turn } = await old.json('say', 'assistant', 'I like tea.');
  await next.json('say', 'researcher', 'Hi.');
  return { turn, tips: [tipOf(old), tipOf(next)], runs: [...runsIn(old), ...runsIn(next)] };
}

async function expectUnited(old: TestDevice, next: TestDevice, apart: Awaited<ReturnType<typeof workApart>>) {
  await expect.poll(() => next.git('log', '--merges', '--oneline')).toContain('former host');
  await expect.poll(() => tipOf(old) === tipOf(next)).toBe(true);
  expect([await roleOf(old), await roleOf(next)]).toEqual(['replica', 'host']);
  expect(filesIn(old.root)).toEqual(filesIn(next.root));
  expect(filesIn(next.root)).toMatchObject({
    'trip.md': 'Leave on Friday by boat.\n',
    'late.md': 'Written late.\n',
  });
  expect(await next.json('list', 'inbox')).toEqual([]);
  expect(runsIn(next).sort()).toEqual(apart.runs.sort());
  expect(JSON.parse(String(next.read('settings.json'))).host.term).toBe(2);
  for (const tip of apart.tips) next.git('merge-base', '--is-ancestor', tip, 'HEAD');
  for (const device of [old, next]) device.expectCleanRepository();
  await next.json('undo', apart.turn);
  expect(await next.json('list', 'facts')).toEqual([]);
}

test('a replica takes over on the mirrored history, and the old host steps down when it is back', async () => {
  const old = await newTeam({ 'trip.md': TRIP });
  const hub = await old.serve();
  const next = await old.joinedBy();
  await hub.stop();
  await next.json('host', 'take');
  expect(next.git('rev-parse', 'HEAD~1').trim()).toBe(tipOf(old));
  const apart = await workApart(old, next);
  await next.serve();
  await old.serve();
  await expectUnited(old, next, apart);
  await expect.poll(async () => (await deviceData(next)).formerHost).toBeUndefined();
});

test('the role can go there and back while both hubs run', async () => {
  const first = await newTeam({ 'trip.md': TRIP });
  await first.serve();
  const second = await first.joinedBy();
  await second.serve();
  for (const [term, next, old] of [
    [2, second, first],
    [3, first, second],
  ] as const) {
    await next.json('host', 'take');
    await expect.poll(() => roleOf(old)).toBe('replica');
    await expect.poll(() => tipOf(old) === tipOf(next)).toBe(true);
    old.write({ 'trip.md': `${TRIP}Term ${term}.\n` });
    await expect.poll(() => next.read('trip.md')).toBe(`${TRIP}Term ${term}.\n`);
    expect(JSON.parse(String(old.read('settings.json'))).host.term).toBe(term);
  }
  expect(await first.json('list', 'inbox')).toEqual([]);
});

test('a clone takes over, and the old host and a laptop with unsent edits are paired with it', async () => {
  const old = await newTeam({ 'trip.md': TRIP, 'list.md': 'Milk and bread.\n', '.env': 'KEY=hush-hush\n' });
  const hub = await old.serve();
  const laptop = await old.joinedBy();
  const { token } = (await deviceData(laptop)).link;
  await hub.stop();
  const next = new TestDevice({});
  next.git('clone', '--quiet', old.root, '.');
  await next.json('host', 'take');
  next.write({ '.env': 'KEY=hush-hush\n', 'list.md': 'Milk and rolls.\n' });
  laptop.write({ 'list.md': 'Cream and bread.\n' });
  const apart = await workApart(old, next);
  await next.serve();
  await next.joinedBy(laptop);
  expect(next.read('list.md')).toBe('Cream and rolls.\n');
  await next.joinedBy(old);
  await expectUnited(old, next, apart);
  expect(next.git('log', '--all', '-p')).not.toMatch(new RegExp(`hush-hush|${token}`));
});

test('a line that a laptop had synced with the old host alone merges on the new one', async () => {
  const old = await newTeam({ 'list.md': 'Milk.\n' });
  const hub = await old.serve();
  const laptop = await old.joinedBy();
  const next = new TestDevice({});
  next.git('clone', '--quiet', old.root, '.');
  laptop.write({ 'list.md': 'Milk.\nBread.\n' });
  const running = await laptop.serve();
  await expect.poll(() => old.read('list.md')).toContain('Bread');
  await expect.poll(async () => (await laptop.json('status')).unsent).toBe(0);
  await Promise.all([running.stop(), hub.stop()]);
  await next.json('host', 'take');
  next.write({ 'list.md': 'Milk.\nEggs.\n' });
  await next.serve();
  await next.joinedBy(laptop);
  expect(next.read('list.md')).toBe('Milk.\nEggs.\nBread.\n');
  expect(await next.json('list', 'inbox')).toEqual([]);
});

test('a host does not step down for its own term or a lower one', async () => {
  const host = await newTeam();
  await host.serve();
  const { link } = await deviceData(await host.joinedBy());
  const other = await newTeam();
  await other.serve();
  const { url } = await other.json('pair');
  for (const term of [0, 1]) {
    const asked = callApi(link, { method: 'POST', route: 'host/step-down', input: { term, url } });
    await expect(asked).rejects.toMatchObject({ code: 'stale-term' });
  }
  expect(await roleOf(host)).toBe('host');
});
