import { appendFileSync, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Chance } from '../simulation/chance.ts';
import { newTeam, type TestDevice } from '../support/crewfold.ts';
import { filesIn } from '../support/tree.ts';

const SEED = Number(process.env.SEED ?? 1);
const KILLS = Number(process.env.KILLS ?? 6);
const [LOG, FIELDS] = ['notes/log.md', 'notes/fields.md'];

// Sleeps here pace a user, choose a moment or watch an idle folder. A slow machine fails none of them.
const APPEND_EVERY_MS = 15;
const LONGEST_ROUND_MS = 900;
const IDLE_MS = 2000;

type Hub = Awaited<ReturnType<TestDevice['serve']>>;

const linesOf = (device: TestDevice, path: string) => device.read(path)?.split('\n').filter(Boolean) ?? [];

function missing(device: TestDevice, path: string, lines: string[]): string[] {
  const present = new Set(linesOf(device, path));
  return lines.filter((line) => !present.has(line));
}

async function pair() {
  const host = await newTeam({ [LOG]: 'start\n', [FIELDS]: '---\nstart: 0\n---\nText.\n' });
  const hubs = new Map<TestDevice, Hub>([[host, await host.serve()]]);
  const laptop = await host.joinedBy();
  return { host, laptop, hubs: hubs.set(laptop, await laptop.serve()) };
}

/** Calls the API, which answers many times in the time that the command takes to start. */
async function caller(device: TestDevice, hubs: Map<TestDevice, Hub>) {
  const headers = { authorization: `Bearer ${(await device.json('token')).token}` };
  return (route: string): Promise<unknown> =>
    fetch(`${hubs.get(device)?.origin}/api/${route}`, { headers })
      .then((response) => (response.ok ? response.json() : undefined))
      .catch(() => undefined);
}

const hasSentAll = (status: unknown) =>
  expect.objectContaining({ connected: true, unsent: 0 }).asymmetricMatch(status);

async function expectAlike(host: TestDevice, laptop: TestDevice): Promise<void> {
  await expect.poll(() => laptop.json('status')).toSatisfy(hasSentAll);
  await expect.poll(() => expect(filesIn(laptop.root)).toEqual(filesIn(host.root))).toBeDefined();
}

test(
  'hubs killed during saves, sync and commits lose nothing, and leave a sound repository',
  async () => {
    const { host, laptop, hubs } = await pair();
    const askLaptop = await caller(laptop, hubs);
    const saved = ['start'];
    const created: string[] = [];
    const set: string[] = [];
    let sent: string[] = [];

    for (let round = 0; round < KILLS; round++) {
      const chance = new Chance(SEED * 1_000_000 + round);
      const victims = chance.pick([[host], [laptop], [host, laptop]]);
      const [setter, moment] = [chance.pick([host, laptop]), chance.below(LONGEST_ROUND_MS)];
      const setHere: string[] = [];
      const save = async (name: string) => {
        const device = chance.pick([host, laptop]);
        if (chance.oneIn(10)) {
          device.write({ [`notes/${name}.md`]: `${name}\n` });
          created.push(name);
        } else {
          appendFileSync(device.path(LOG), `${name}\n`);
          saved.push(name);
        }
        await sleep(chance.below(4 * APPEND_EVERY_MS));
      };
      const setField = async (name: string) => {
        if ((await setter.run('set', FIELDS, `${name}=1`)).code === 0) setHere.push(`${name}: 1`);
      };
      const askIfSent = async () => {
        const before = [...saved];
        if (hasSentAll(await askLaptop('status'))) sent = before;
        await sleep(APPEND_EVERY_MS);
      };
      // Asking a replica for the history has the host commit at once, and not only after a quiet spell.
      const commit = () => askLaptop('history?limit=1').then(() => sleep(APPEND_EVERY_MS));

      // On a slow machine the laptop may not catch up again within the round.
      await expect.poll(() => askLaptop('status')).toSatisfy(hasSentAll);
      sent = [...saved];
      let running = true;
      const working = [save, setField, askIfSent, commit].map(async (work) => {
        for (let count = 0; running; count++) await work(`n${round}-${count}`);
      });
      await sleep(moment);
      const killed = victims.map((victim) => hubs.get(victim)?.stop('SIGKILL'));
      running = false;
      await Promise.all([...killed, ...working]);

      for (const victim of victims) if (existsSync(victim.path('.git'))) victim.git('fsck', '--strict');
      if (victims.includes(host)) hubs.set(host, await host.serve());
      // Before the laptop is back, so that the host cannot have these from there.
      await expect.poll(() => missing(host, LOG, sent)).toEqual([]);
      if (victims.includes(laptop)) hubs.set(laptop, await laptop.serve());
      await expect.poll(() => missing(setter, FIELDS, setHere)).toEqual([]);
      set.push(...setHere);
    }

    await expectAlike(host, laptop);
    expect(linesOf(host, LOG).sort()).toEqual(saved.sort());
    expect(missing(host, FIELDS, set)).toEqual([]);
    for (const name of created) expect(host.read(`notes/${name}.md`)).toBe(`${name}\n`);
    for (const hub of hubs.values()) await hub.stop();
    host.expectCleanRepository();
  },
  120_000 + 20_000 * KILLS,
);

test('two devices that append to one file in turn end with every line once, and then write nothing', async () => {
  const { host, laptop } = await pair();
  const lines = Array.from({ length: 200 }, (_, index) => `line ${index}`);
  for (const [index, line] of lines.entries()) {
    appendFileSync((index % 2 ? laptop : host).path(LOG), `${line}\n`);
    await sleep(APPEND_EVERY_MS);
  }
  await expect.poll(() => missing(host, LOG, lines)).toEqual([]);
  await expectAlike(host, laptop);
  expect(linesOf(host, LOG).sort()).toEqual(['start', ...lines].sort());

  const stamps = () =>
    [host, laptop].flatMap(({ root }) =>
      Object.keys(filesIn(root)).map((path) => {
        const { ino, ctimeMs } = statSync(join(root, path));
        return [path, ino, ctimeMs];
      }),
    );
  const before = stamps();
  await sleep(IDLE_MS);
  expect(stamps()).toEqual(before);
  expect(Object.keys(filesIn(host.root)).filter((path) => path.startsWith('inbox/'))).toEqual([]);
});
