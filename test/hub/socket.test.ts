import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { retryDelay } from '../../src/hub/back-off.ts';
import { feed, linkOver, type SocketLimits } from '../../src/hub/socket.ts';

async function connected(limits: Partial<SocketLimits>, handle = async () => {}, autoPong = true) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const peer = new WebSocket(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`, { autoPong });
  const [[socket]] = await Promise.all([once(server, 'connection'), once(peer, 'open')]);
  onTestFinished(() => {
    peer.terminate();
    server.close();
  });
  const seen = { messages: 0, pings: 0, closed: false };
  peer.on('ping', () => seen.pings++);
  const receive = () => {
    seen.messages++;
    return handle();
  };
  feed(socket, { receive, closed: () => Object.assign(seen, { closed: true }) }, limits);
  return { peer, socket: socket as WebSocket, seen };
}

test('a peer that has gone silent is disconnected', async () => {
  const { seen } = await connected({ heartbeatMs: 5 }, undefined, false);
  await expect.poll(() => seen.closed).toBe(true);
});

test('an idle peer that answers heartbeats stays connected', async () => {
  const { seen } = await connected({ heartbeatMs: 20 });
  await expect.poll(() => seen.pings).toBeGreaterThan(8);
  expect(seen.closed).toBe(false);
});

test.each([{ unhandledBytes: 256 * 1024 }, { unhandledMessages: 4 }])(
  'a session that falls behind stops the reading, keeps its connection and misses nothing (%o)',
  async (limit) => {
    const work = new EventTarget();
    const done = once(work, 'done').then(() => {});
    const { peer, socket, seen } = await connected({ heartbeatMs: 20, ...limit }, () => done);
    for (let n = 0; n < 100; n++) peer.send(new Uint8Array(64 * 1024));
    await expect.poll(() => socket.isPaused && seen.pings > 8).toBe(true);
    expect(seen.messages).toBeLessThan(10);
    work.dispatchEvent(new Event('done'));
    await expect.poll(() => seen).toMatchObject({ messages: 100, closed: false });
  },
);

test('a flood is closed with its reason, and none of the excess is handled', async () => {
  const { peer, seen } = await connected({ messagesPerBeat: 10 });
  for (let n = 0; n < 50; n++) peer.send('x');
  const [code, reason] = await once(peer, 'close');
  expect([code, String(reason)]).toEqual([1008, 'More than 10 messages were sent in 15 seconds.']);
  expect(seen.messages).toBe(10);
});

test('a peer that never reads is disconnected, and one that reads can be sent any amount', async () => {
  const { peer, socket, seen } = await connected({});
  const link = linkOver(socket, 1024 * 1024);
  const message = new Uint8Array(256 * 1024);
  for (let n = 0; n < 20; n++) await link.send(message);
  expect(socket.readyState).toBe(socket.OPEN);
  peer.pause();
  await Promise.all(Array.from({ length: 400 }, () => link.send(message)));
  await expect.poll(() => seen.closed).toBe(true);
});

test('the wait before reconnecting doubles up to five seconds, and chance takes off up to half', () => {
  expect([0, 1, 2, 7, 5000].map((failures) => retryDelay(failures, () => 0))).toEqual([
    50, 100, 200, 5000, 5000,
  ]);
  expect(retryDelay(7, () => 1)).toBe(2500);
});
