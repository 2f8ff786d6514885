import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { admit, apiToken, invite } from '../../../src/device/tokens.ts';
import { dial } from '../../../src/hub/dial.ts';
import { serveHost } from '../../../src/hub/machines/lending/serve-host.ts';
import { MACHINE_SOCKET } from '../../../src/hub/machines/wire/messages.ts';
import { serve } from '../../brains/harness.ts';
import { tempFolder } from '../../support/temp.ts';
import { apiAt, startHost } from './hubs.ts';

const message = (method: string, sent: unknown, id?: number) =>
  JSON.stringify({ jsonrpc: '2.0', id, method, params: { job: '', sent } });

test('the host takes only paired devices of its version, and drops one that sends rubbish', async () => {
  const { hub, origin, machines } = await startHost();
  const token = admit(hub.device, invite(hub.device).code, { id: 'a'.repeat(12), name: 'mock' });
  const refusal = async (token: string, protocol = MACHINE_SOCKET.protocol) =>
    String(await once(dial({ origin, token }, { ...MACHINE_SOCKET, protocol }), 'error'));
  expect(await refusal(apiToken(hub.device))).toContain('401');
  expect(await refusal(token, 99)).toContain('426');
  const tooMany = { brains: [], folders: Array(101).fill('/a') };
  for (const rubbish of ['{', 'null', '{"a":1}', message('offer', tooMany), message('think', {})]) {
    const socket = dial({ origin, token }, MACHINE_SOCKET);
    await once(socket, 'open');
    socket.send(rubbish);
    await once(socket, 'close');
    expect(machines.list()[1]).toMatchObject({ online: false, folders: [] });
  }
});

test('a machine goes by its own offer, whatever its host sends', async () => {
  const model = await serve([]);
  const { device, hub } = await (await startHost()).add('laptop', [apiAt(model.url)]);
  device.update({ brains: [...device.data.brains, apiAt(model.url, 'private')] });
  const mock = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => mock.close());
  await once(mock, 'listening');
  const socket = new WebSocket(`ws://127.0.0.1:${(mock.address() as AddressInfo).port}`);
  const serving = once(socket, 'open').then(() => serveHost(hub, socket));
  const [host] = (await once(mock, 'connection')) as [WebSocket];
  expect(String(await once(host, 'message'))).not.toMatch(/private|127\.0\.0\.1/);
  const refusal = async (method: string, sent: object) => {
    host.send(message(method, sent, 1));
    return JSON.parse(String((await once(host, 'message'))[0])).error.data.code;
  };
  const turn = { job: 'j', instructions: '', messages: [], tools: [], steers: false };
  const work = { job: 'j', by: 'tasks/a', write: true, web: false, isApproved: true };
  expect(await refusal('offer', { brains: [], folders: [tempFolder()] })).toBe('not-understood');
  expect(await refusal('think', { ...turn, brain: 'private' })).toBe('not-offered');
  expect(await refusal('inspect', { brain: 'private' })).toBe('not-offered');
  expect(await refusal('think', { ...turn, brain: 'mind', exactModel: '--help' })).toBe('bad-input');
  expect(await refusal('work', { ...work, folder: tempFolder() })).toBe('not-offered');
  expect(model.requests).toEqual([]);
  host.close();
  await serving;
});
