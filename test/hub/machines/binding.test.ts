import { hostname } from 'node:os';
import { expect, test } from 'vitest';
import { setOffer } from '../../../src/device/offer.ts';
import { updateReplica } from '../../../src/device/replicas.ts';
import { machineOfBrain } from '../../../src/team/machines/machines.ts';
import { outcomeOf, requestOf, serve } from '../../brains/harness.ts';
import { apiAt, boundTo, startHost } from './hubs.ts';

test('each list and binding gets the brain that it names, and a bound agent never the host’s', async () => {
  const { url } = await serve(() => ({ text: 'Hi' }));
  const host = await startHost([apiAt(url)]);
  await host.add('Büro.lan', [apiAt(url), apiAt(url, 'big')]);
  const laptop = await host.add('laptop', [apiAt(url)]);
  const table: [string[], string[] | undefined, string | RegExp][] = [
    [[], undefined, 'mind'],
    [['*'], undefined, 'mind'],
    [[], ['big'], /unknown on this device/],
    [[], ['*@laptop'], 'mind@laptop'],
    [[], [' API:Big @ BU\u0308RO '], 'big@Büro.lan'],
    [[], [`mind@${laptop.id}`], 'mind@laptop'],
    [[' Laptop '], undefined, 'mind@laptop'],
    [['laptop', 'büro'], ['big', 'mind'], 'big@Büro.lan'],
    [['nowhere', 'LOCAL'], undefined, 'mind'],
    [['laptop'], ['mind@local', 'mind@büro', 'api:*'], 'mind@laptop'],
    [['laptop'], ['mind@local'], /coder runs only on laptop.*machine list/s],
    [['laptop'], ['big'], /"big" is not offered by laptop/],
    [['laptpo'], undefined, /No machine is called "laptpo"/],
  ];
  for (const [machines, wanted, expected] of table) {
    const agent = boundTo(...machines);
    const { events, error } = await outcomeOf(host.machines.think(agent, wanted, requestOf()));
    const tried = events.flatMap((event) => (event.type === 'brain' ? event.name : []));
    const preview = host.machines.preview(agent, wanted, { instructions: '' });
    if (typeof expected === 'string') {
      expect({ tried, error }, `${machines} ${wanted}`).toEqual({ tried: [expected] });
      expect((await preview).brain).toBe(expected);
    } else {
      expect([tried, error?.message]).toEqual([[], expect.stringMatching(expected)]);
      await expect(preview).rejects.toThrow(expected);
    }
  }
});

test('a bound agent is away, with the reason, until a machine that could think for it is there', async () => {
  const host = await startHost([apiAt('http://127.0.0.1:1')]);
  const { whyAway } = host.machines;
  const reasons: (string | undefined)[] = [];
  host.machines.subscribe(() => reasons.push(whyAway(boundTo('laptop'))));
  expect(whyAway(boundTo('laptop'))).toMatch(/only on laptop\. No machine is called "laptop"/);
  const laptop = await host.add('laptop');
  expect(reasons.at(-1)).toMatch(/laptop offers nothing/);
  setOffer(laptop.device, { brains: [], folders: [laptop.home] });
  await expect.poll(() => reasons.at(-1)).toMatch(/laptop offers no brain/);
  expect(whyAway(undefined, 'laptop')).toBeUndefined();
  setOffer(laptop.device, { brains: ['pi'], folders: [] });
  await expect.poll(() => reasons.at(-1)).toBeUndefined();
  await laptop.stop();
  expect(reasons.at(-1)).toMatch(/laptop is offline/);

  expect(whyAway(boundTo())).toBeUndefined();
  expect(whyAway(boundTo('laptop', 'local'))).toBeUndefined();
  expect(whyAway({ ...boundTo('laptop', 'local'), brains: ['pi@laptop'] })).toMatch(/offline/);
  expect(whyAway(undefined, machineOfBrain('pi@laptop'))).toMatch(/offline/);
  expect(() => host.machines.find(boundTo('laptop'), 'local')).toThrow(/only on laptop/);
});

test('a name that two machines have means neither, and no device can be `local`', async () => {
  const { hub, machines, add } = await startHost();
  const [one, two] = [await add('laptop'), await add('LAPTOP')];
  expect(() => machines.find(undefined, 'laptop')).toThrow(`Use ${one.id} or ${two.id}`);
  updateReplica(hub.device, one.id, { name: 'local' });
  expect(machines.find(undefined, 'local').host).toBe(true);
  expect(machines.find(undefined, 'laptop').id).toBe(two.id);
  expect(machines.homeOf(boundTo(one.id, 'laptop'))).toBe(`${one.id} or LAPTOP`);
  updateReplica(hub.device, two.id, { name: hostname() });
  expect(() => machines.find(undefined, hostname())).toThrow(`Use local or ${two.id}`);
});
