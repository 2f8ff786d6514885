import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { encode } from '../../src/engine/state/encoding.ts';
import { MAX_MESSAGE_BYTES, PROTOCOL } from '../../src/engine/sync/protocol.ts';
import { PROTOCOL_HEADER } from '../../src/hub/socket.ts';
import { newTeam, TestDevice } from '../support/crewfold.ts';
import { filesIn } from '../support/tree.ts';

const failure = (text: string) => ({ code: 1, stderr: expect.stringContaining(text) });

async function team() {
  const host = await newTeam({ 'a.md': 'A' });
  const hub = await host.serve();
  const laptop = new TestDevice();
  await laptop.json('join', (await host.json('pair')).url, '--name', 'laptop');
  const { state, device: id } = await laptop.json('status');
  const { token } = JSON.parse(readFileSync(join(state, 'device.json'), 'utf8')).link;
  const open = async (route: string, headers = {}) => {
    const socket = new WebSocket(`${hub.origin}/api/${route}`, {
      headers: { authorization: `Bearer ${token}`, ...headers },
    });
    onTestFinished(() => socket.terminate());
    await once(socket, 'open');
    return socket;
  };
  return { host, hub, laptop, id, open };
}

test('devices are listed and renamed, and a revoked one is cut off at once and says so', async () => {
  const { host, laptop, id, open } = await team();
  expect(await host.json('devices')).toEqual([
    { id, name: 'laptop', connected: false, lastSeen: expect.any(String) },
  ]);
  await host.json('devices', 'rename', 'laptop', 'Old laptop');
  const desktop = await host.joinedBy();
  await Promise.all([laptop.serve(), desktop.serve()]);
  await expect.poll(async () => (await host.run('devices')).stdout).toMatch(/Old laptop +connected/);
  expect(await host.run('devices', 'revoke', 'phone')).toMatchObject(failure('No paired device'));
  expect(await desktop.run('devices', 'revoke', id)).toMatchObject(failure('on the host'));

  const { url } = await laptop.json('pair');
  const closed = [await open('sync'), await open('rooms/a.md')].map((socket) => once(socket, 'close'));
  await host.json('devices', 'revoke', 'Old laptop');
  await Promise.all(closed);
  await expect.poll(async () => (await laptop.json('status')).problem).toContain('this one was revoked');
  expect(await laptop.run('pair')).toMatchObject(failure('this one was revoked'));
  expect(await laptop.run('join', url)).toMatchObject(failure('has expired'));
  host.write({ 'b.md': 'B' });
  await expect.poll(() => desktop.read('b.md')).toBe('B');
  expect([laptop.read('a.md'), laptop.read('b.md')]).toEqual(['A', undefined]);

  laptop.write({ 'c.md': 'C' });
  await host.joinedBy(laptop);
  expect([host.read('c.md'), laptop.read('b.md')]).toEqual(['C', 'B']);
});

test('a malformed, oversized or flooding message closes that connection and no other', async () => {
  const { host, open } = await team();
  const bystander = await open('sync');
  const closeCodeAfter = async (send: (socket: WebSocket) => void) => {
    const socket = await open('sync');
    send(socket);
    return (await once(socket, 'close'))[0];
  };
  await closeCodeAfter((socket) => socket.send('nonsense'));
  expect(await closeCodeAfter((socket) => socket.send(new Uint8Array(MAX_MESSAGE_BYTES + 1)))).toBe(1009);
  const flood = (socket: WebSocket) => {
    socket.send(encode({ type: 'hello', protocol: PROTOCOL, cursor: 0, latest: 0 }));
    for (let n = 0; n < 70_000; n++) socket.pong();
  };
  expect(await closeCodeAfter(flood)).toBe(1008);
  expect(bystander.readyState).toBe(WebSocket.OPEN);
  expect(filesIn((await host.joinedBy()).root)).toEqual(filesIn(host.root));
});

test('another version of the protocol is refused, and status says which side to update', async () => {
  const { hub, laptop, open } = await team();
  await expect(open('sync', { [PROTOCOL_HEADER]: String(PROTOCOL + 1) })).rejects.toThrow('426');
  await hub.stop();
  const newer = createServer((_request, response) =>
    response.writeHead(426, { [PROTOCOL_HEADER]: PROTOCOL + 1 }).end(),
  ).listen(Number(new URL(hub.origin).port), '127.0.0.1');
  onTestFinished(() => void newer.close());
  await laptop.serve();
  await expect
    .poll(async () => (await laptop.run('status')).stdout)
    .toContain('Update Crewfold on this device');
});

test.each([
  ['device.json', 'device.json'],
  ['db/CURRENT', 'db'],
])('a damaged %s is named, and deleting it loses no content', async (damaged, named) => {
  const host = await newTeam({ 'a.md': 'A' });
  const { state } = await host.json('status');
  const files = filesIn(host.root);
  writeFileSync(join(state, damaged), '{"form');
  const outcome = await host.run('serve', '--port', '0');
  expect(outcome).toMatchObject(failure(join(state, named)));
  expect(outcome.stderr).toContain('loses no content');
  expect(readFileSync(join(state, damaged), 'utf8')).toBe('{"form');
  rmSync(join(state, named), { recursive: true });
  expect(await host.json('status')).toMatchObject({ role: 'host' });
  expect(filesIn(host.root)).toEqual(files);
});
