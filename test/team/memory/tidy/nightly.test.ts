import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { nightWatch } from '../../../../src/hub/memory/tidying.ts';
import { nightDue } from '../../../../src/team/memory/tidy/nights.ts';
import { Settings } from '../../../../src/team/settings/settings.ts';
import { MOVED, tidyHost } from './host.ts';

/** A host in Tokyo, which has new facts whenever its clock is set. */
async function nightlyHost() {
  const host = await tidyHost(MOVED);
  const set = async (fields: Record<string, unknown>) => (await host.hub()).team.set('settings.json', fields);
  await set({ timezone: 'Asia/Tokyo' });
  let look = nightWatch(await host.hub());
  let count = 0;
  /** Resolves to how many requests there have been. */
  async function at(...times: string[]) {
    host.write({ [`memory/n${++count}.md`]: `Lives with ${count} cats.\n` });
    for (const time of times) await look(Date.parse(`2031-05-${time}+09:00`));
    return host.shown().length;
  }
  async function restart(claim?: 'take') {
    await host.restart(claim);
    look = nightWatch(await host.hub());
  }
  return { host, set, at, restart };
}

test('it runs at its time by the clock of the team, and once a night whatever is restarted or set', async () => {
  const { at, restart, set } = await nightlyHost();
  expect(await at('01T02:50', '01T02:55', '01T02:59')).toBe(0);
  expect(await at('01T03:00')).toBe(1);
  await restart();
  await set({ tidyAt: '4am' });
  expect(await at('01T03:55', '01T04:00', '01T04:05')).toBe(1);
  await set({ tidyAt: 'Off' });
  expect(await at('02T03:55', '02T04:00', '02T04:05')).toBe(1);
});

test('nights that were slept through are made up once, a while after the start', async () => {
  const { at, restart } = await nightlyHost();
  expect(await at('01T02:59', '01T03:00', '01T03:01')).toBe(0);
  await restart();
  expect(await at('04T09:00', '04T09:04')).toBe(0);
  expect(await at('04T09:05')).toBe(1);
  expect(await at('04T09:06', '04T09:10')).toBe(1);
});

test('a new host repeats no night, even with a clock that is behind', async () => {
  const { host, at, restart } = await nightlyHost();
  expect(await at('01T02:55', '01T03:00')).toBe(1);
  await (await host.hub()).state.write(new Map([['memory/tidy/nights', undefined]]));
  await restart('take');
  expect(await at('01T02:55', '01T03:00', '01T03:05')).toBe(1);
  expect(await at('02T02:55', '02T03:00')).toBe(2);
});

test('it waits while history is paused', async () => {
  const { host, at } = await nightlyHost();
  const { history } = await host.hub();
  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd: host.root, env: { PATH: process.env.PATH }, encoding: 'utf8' }).trim();
  const branch = git('symbolic-ref', 'HEAD');
  git('symbolic-ref', 'HEAD', 'refs/heads/elsewhere');
  await expect.poll(() => history.pauseReason()).toBeDefined();
  expect(await at('01T02:55', '01T03:00')).toBe(0);
  await expect(host.tidy()).rejects.toMatchObject({ code: 'history-paused' });
  git('symbolic-ref', 'HEAD', branch);
  await expect.poll(() => history.pauseReason()).toBeUndefined();
  expect(await at('01T03:01')).toBe(1);
});

test('with no brain it says so once', async () => {
  const { host, at } = await nightlyHost();
  (await host.hub()).device.update({ brains: [] });
  await at('01T02:55', '01T03:00', '02T02:55', '02T03:00');
  expect(await host.call('inbox')).toMatchObject([{ title: 'The memory could not be tidied' }]);
});

test('a night has one name on both sides of midnight, and in an hour that the clocks skip', () => {
  const span = [Date.parse('2025-03-29T12:00Z'), Date.parse('2025-03-30T12:00Z')] as const;
  for (const time of ['23:00', '02:30']) expect(nightDue(time, 'Europe/Berlin', ...span)).toBe('2025-03-29');
});

test.each([
  [' 3:30', '03:30'],
  ['11 PM', '23:00'],
  ['12am', '00:00'],
  [4, '04:00'],
  [false, 'off'],
  ['25:00', undefined],
  ['soon', undefined],
])('tidyAt %j means %s', (tidyAt, meant) => {
  expect(Settings.safeParse({ tidyAt }).data?.tidyAt).toBe(meant);
});
