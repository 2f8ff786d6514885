import { appendFileSync, renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TestDevice } from '../support/crewfold.ts';
import { type Namespace, TestNetwork, whyNoNamespaces } from '../support/namespaces.ts';
import { filesIn } from '../support/tree.ts';

const DELAY_MS = 100;
const LOSS_PERCENT = 5;

/** The median of five TCP handshakes. */
function roundTripMs(from: Namespace, { hostname, port }: URL): number {
  const script = `const times = [];
    while (times.length < 5) {
      const start = performance.now();
      const socket = net.connect(${port}, '${hostname}');
      await events.once(socket, 'connect');
      times.push(performance.now() - start);
      socket.destroy();
    }
    console.log(times.sort((a, b) => a - b)[2]);`;
  return Math.round(Number(from.run(process.execPath, '-e', `(async () => { ${script} })()`)));
}

test('three machines converge over TLS through delay, packet loss and a partition', async (context) => {
  const obstacle = whyNoNamespaces();
  context.skip(obstacle !== undefined, obstacle);
  const network = new TestNetwork();
  const add = async (delayMs = 0) => {
    const machine = await network.addMachine(delayMs);
    return Object.assign(new TestDevice(), { machine, launcher: machine.launcher });
  };
  // All traffic passes the host's link.
  const devices = [await add(DELAY_MS), await add(), await add()] as const;
  const [host, laptop, desktop] = devices;
  host.write({
    ...Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`notes/${n}.md`, `Note ${n}\n`])),
    'plan.md': 'Leave on Monday by train with Ann.\n',
    'log.md': '',
  });
  const hub = await host.serve('--listen', '0.0.0.0');
  const origin = new URL((await host.json('status')).remoteOrigin);
  expect(origin.origin).toBe(`https://${host.machine.address}:4748`);
  await context.annotate(`Round trip: ${roundTripMs(laptop.machine, origin)} ms`);

  for (const { machine } of devices) machine.lose(LOSS_PERCENT);
  await Promise.all([laptop, desktop].map(async (other) => (await host.joinedBy(other)).serve()));
  await expect.poll(() => host.json('devices')).toMatchObject([{ connected: true }, { connected: true }]);

  laptop.machine.lose(100);
  const edit = (device: TestDevice, from: string, to: string) =>
    device.write({ 'plan.md': String(device.read('plan.md')).replace(from, to) });
  edit(host, 'Monday', 'Friday');
  edit(laptop, 'train', 'boat');
  edit(desktop, 'Ann', 'Bea');
  for (const [n, device] of devices.entries()) appendFileSync(device.path('log.md'), `entry${n}\n`);
  renameSync(desktop.path('notes/1.md'), desktop.path('moved.md'));
  appendFileSync(laptop.path('notes/1.md'), 'Added while away.\n');
  for (const device of [host, desktop])
    await expect.poll(() => device.read('plan.md')).toBe('Leave on Friday by train with Bea.\n');
  await expect.poll(() => laptop.machine.packetsLost).toBeGreaterThan(0);
  expect(laptop.read('plan.md')).toBe('Leave on Monday by boat with Ann.\n');

  laptop.machine.lose(LOSS_PERCENT);
  const outcome = (device: TestDevice) => ({
    plan: device.read('plan.md'),
    log: device.read('log.md')?.trim().split('\n').sort(),
    moved: [device.read('notes/1.md'), device.read('moved.md')],
  });
  for (const device of devices) {
    await expect
      .poll(() => outcome(device))
      .toEqual({
        plan: 'Leave on Friday by boat with Bea.\n',
        log: ['entry0', 'entry1', 'entry2'],
        moved: [undefined, 'Note 1\nAdded while away.\n'],
      });
  }
  await expect.poll(() => new Set(devices.map((it) => it.read('log.md'))).size).toBe(1);
  await hub.stop();
  for (const other of [laptop, desktop]) expect(filesIn(other.root)).toEqual(filesIn(host.root));
  await context.annotate(`Packets lost at the host: ${host.machine.packetsLost}`);
  host.expectCleanRepository();
});
