import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chmodSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { WebsocketProvider } from 'y-websocket';
import * as Y from 'yjs';
import { encodeMessage, MAX_ROOM_MESSAGE_BYTES } from '../../src/engine/sync/rooms/messages.ts';
import { newTeam, type TestDevice } from '../support/crewfold.ts';
import { expectNowhere, githubToken } from '../support/secrets.ts';
import { tempFolder } from '../support/temp.ts';
import { filesIn } from '../support/tree.ts';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

// Each provider listens for the process's exit.
process.setMaxListeners(0);

async function serve(device: TestDevice) {
  const hub = await device.serve();
  const token = (await device.run('token')).stdout.trim();
  const address = hub.origin.replace('http', 'ws');

  function connect(path: string, doc = new Y.Doc()) {
    const provider = new WebsocketProvider(`${address}/api/rooms`, path, doc, {
      params: { token },
      disableBc: true,
      maxBackoffTime: 100,
      WebSocketPolyfill: WebSocket as unknown as typeof globalThis.WebSocket,
    });
    onTestFinished(() => {
      provider.destroy();
      doc.destroy();
    });
    const text = doc.getText('text');
    return {
      provider,
      doc,
      text,
      closed: new Promise<{ code: number; reason: string }>((resolve) => provider.on('closed', resolve)),
      synced: () => expect.poll(() => provider.synced).toBe(true),
      shows: (expected: string) => expect.poll(() => text.toString()).toBe(expected),
      append: (words: string) => text.insert(text.length, words),
      names: () => [...provider.awareness.getStates().values()].flatMap(({ name }) => name ?? []),
    };
  }
  return {
    ...hub,
    address,
    token,
    connect,
    async open(path: string, doc?: Y.Doc) {
      const editor = connect(path, doc);
      await editor.synced();
      return editor;
    },
    socket: (path: string, given = token) => new WebSocket(`${address}/api/rooms/${path}?token=${given}`),
  };
}

const holds = (device: TestDevice, path: string, text: string) =>
  expect.poll(() => device.read(path)).toBe(text);

const notesOf = (device: TestDevice) => Object.values(filesIn(device.path('inbox')));

test('two editors type in one file, see each other, and keep its exact bytes', async () => {
  const path = 'my notes/é 100%.md';
  const team = await newTeam({ [path]: '\ufeffone 🙂\r\ntwo' });
  const hub = await serve(team);
  const room = path.replace('%', '%25');
  const [ada, bo] = [await hub.open(room), await hub.open(room)];
  ada.provider.awareness.setLocalStateField('name', 'Ada');
  await expect.poll(bo.names).toEqual(['Ada']);

  for (const letter of 'three') {
    ada.append(letter);
    bo.text.insert(1, '>');
  }
  const expected = '\ufeff>>>>>one 🙂\r\ntwothree';
  await Promise.all([ada.shows(expected), bo.shows(expected), holds(team, path, expected)]);

  ada.provider.shouldConnect = false;
  (ada.provider.ws as unknown as WebSocket).terminate();
  await expect.poll(bo.names).toEqual([]);
  ada.provider.connect();
  await expect.poll(bo.names).toEqual(['Ada']);

  expect(await hub.stop()).toMatchObject({ code: 0 });
  team.expectCleanRepository();
  expect(notesOf(team)).toEqual([]);
});

test('typing on a host and a replica, and appends on disk, all land once', async () => {
  const host = await newTeam({ 'plan.md': 'Host:\n\nReplica:\n\nLog:\n' });
  const hostHub = await serve(host);
  const replica = await host.joinedBy();
  const editors = {
    Host: await hostHub.open('plan.md'),
    Replica: await (await serve(replica)).open('plan.md'),
  };
  const words: string[] = [];
  for (let round = 0; round < 15; round++) {
    for (const [name, { text }] of Object.entries(editors)) {
      text.insert(text.toString().indexOf(`${name}:`) + name.length + 1, ` ${name}${round}`);
    }
    appendFileSync(host.path('plan.md'), `line${round}\n`);
    words.push(`Host${round}`, `Replica${round}`, `line${round}`);
    await expect.poll(() => editors.Host.text.toString()).toContain(`line${round}\n`);
  }
  const everywhere = () => [
    host.read('plan.md'),
    replica.read('plan.md'),
    ...Object.values(editors).map(({ text }) => text.toString()),
  ];
  await expect
    .poll(() => everywhere().map((text) => text?.match(/[a-z]+\d+/gi)?.sort()))
    .toEqual(Array(4).fill(words.sort()));
  await expect.poll(() => new Set(everywhere()).size).toBe(1);
  expect(notesOf(host)).toEqual([]);
});

test('a save from an editor that never saw the typing loses none of it', async () => {
  const team = await newTeam({ 'a.md': 'top\n\nbottom\n' });
  const editor = await (await serve(team)).open('a.md');
  for (const letter of 'typed one letter at a time\n') {
    editor.append(letter);
    await holds(team, 'a.md', editor.text.toString());
  }
  team.write({ 'a.md~': 'top by hand\n\nbottom\n' });
  renameSync(team.path('a.md~'), team.path('a.md'));
  await expect.poll(() => editor.text.toString()).toContain('top by hand');
  await expect
    .poll(() => [team.read('a.md'), ...notesOf(team)].join())
    .toContain('typed one letter at a time');
  await holds(team, 'a.md', editor.text.toString());
});

test('the last keystrokes survive a stop, and an editor continues after a restart or a kill', async () => {
  const team = await newTeam({ 'a.md': 'teh cat\n\nmiddle\n\nend\n' });
  let hub = await serve(team);
  const editor = await hub.open('a.md');
  const watcher = await hub.open('a.md');
  for (const letter of 'last\n') editor.append(letter);
  // Presence is passed on at once, so the keystrokes before it have reached the hub.
  editor.provider.awareness.setLocalStateField('name', 'Ada');
  await expect.poll(watcher.names).toEqual(['Ada']);
  expect(await hub.stop()).toMatchObject({ code: 0 });
  expect(team.read('a.md')).toBe('teh cat\n\nmiddle\n\nend\nlast\n');

  team.write({ 'a.md': 'the cat\n\nmiddle by hand\n\nend\nlast\n' });
  editor.text.delete(0, 3);
  editor.text.insert(0, 'the');
  editor.append('offline\n');
  hub = await serve(team);
  const merged = 'the cat\n\nmiddle by hand\n\nend\nlast\noffline\n';
  await Promise.all([editor.shows(merged), watcher.shows(merged), holds(team, 'a.md', merged)]);

  editor.append('one\n');
  await hub.stop('SIGKILL');
  editor.append('two\n');
  await serve(team);
  await Promise.all([watcher.shows(`${merged}one\ntwo\n`), holds(team, 'a.md', `${merged}one\ntwo\n`)]);
  expect(notesOf(team)).toEqual([]);
});

test('a document that the room cannot continue is refused, and its words are kept once', async () => {
  const team = await newTeam({ 'a.md': 'first\n' });
  team.env.CREWFOLD_STATE = tempFolder();
  await team.json('host', 'take');
  const before = await serve(team);
  const old = await before.open('a.md');
  old.provider.disconnect();
  await before.stop();
  old.append('typed offline\n');
  rmSync(team.env.CREWFOLD_STATE, { recursive: true });

  const hub = await serve(team);
  for (const _ of [1, 2]) expect(await hub.connect('a.md', old.doc).closed).toMatchObject({ code: 4409 });
  expect(old.text.toString()).toBe('first\ntyped offline\n');
  expect(team.read('a.md')).toBe('first\n');
  await expect.poll(() => notesOf(team)).toEqual([expect.stringContaining('typed offline')]);
  await (await hub.open('a.md')).shows('first\n');
});

test("a paired device's token opens a room until it is revoked", async () => {
  const host = await newTeam({ 'a.md': 'text\n' });
  const hub = await serve(host);
  const replica = await host.joinedBy();
  const [record = '{}'] = Object.values(filesIn(replica.home)).filter((text) => text.includes('"link"'));
  const socket = hub.socket('a.md', JSON.parse(record).link.token);
  await once(socket, 'message');
  const closed = once(socket, 'close');
  await host.json('devices', 'revoke', (await host.json('devices'))[0].id);
  await closed;
});

test('a rename, a deletion and a read-only file end the room and lose no typing', async () => {
  const team = await newTeam({ 'a.md': 'text\n', 'locked.md': 'fixed\n' });
  const hub = await serve(team);
  const first = await hub.open('a.md');
  renameSync(team.path('a.md'), team.path('b.md'));
  expect(await first.closed).toEqual({ code: 4410, reason: expect.stringMatching(/ b\.md$/) });
  first.append('moved\n');
  const second = await hub.open('b.md', first.doc);
  await holds(team, 'b.md', 'text\nmoved\n');

  rmSync(team.path('b.md'));
  second.append('too late\n');
  expect(await second.closed).toMatchObject({ code: 4404 });
  expect(team.read('b.md')).toBeUndefined();
  await expect.poll(() => notesOf(team)).toEqual([expect.stringContaining('too late')]);

  chmodSync(team.path('locked.md'), 0o444);
  const [typist, reader] = [await hub.open('locked.md'), await hub.open('locked.md')];
  typist.append('refused\n');
  expect(await typist.closed).toMatchObject({ code: 4405 });
  await expect.poll(() => notesOf(team).join()).toContain('refused');
  await reader.shows('fixed\n');
  expect(team.read('locked.md')).toBe('fixed\n');
});

test('only text files inside the folder open, and only with a token', async () => {
  const team = await newTeam({
    'a.md': 'text\n',
    '.env': 'KEY=1\n',
    'photo.bin': Uint8Array.of(0, 255),
    'long.txt': 'a'.repeat(8 * 1024 * 1024 + 1),
  });
  symlinkSync(tempFolder({ 'private.md': 'private\n' }), team.path('link'));
  const hub = await serve(team);
  const refusals = {
    '..%2Foutside.md': 4400,
    '.git/config': 4400,
    '%zz': 4400,
    '.env': 4403,
    'link/private.md': 4403,
    'nothing.md': 4404,
    'a.md/below.md': 4404,
    bots: 4404,
    ['n'.repeat(300)]: 4404,
    'photo.bin': 4415,
    'long.txt': 4415,
  };
  for (const [path, code] of Object.entries(refusals)) {
    const editor = hub.connect(path);
    expect({ path, ...(await editor.closed), text: editor.text.length }).toMatchObject({
      path,
      code,
      text: 0,
    });
  }
  const invitation = /[\w-]+$/.exec((await team.json('pair')).url)?.[0];
  for (const token of ['', 'wrong', invitation]) {
    const [error] = await once(hub.socket('a.md', token), 'error');
    expect(error.message).toContain('401');
  }
  expect(notesOf(team)).toEqual([]);
});

test('a malformed, oversized or flooding message closes only its own socket', async () => {
  const team = await newTeam({ 'a.md': 'text\n' });
  const hub = await serve(team);
  const editor = await hub.open('a.md');
  const original = editor.provider.ws;
  const cases: [Uint8Array[], number][] = [
    [[Uint8Array.of(9, 9)], 4400],
    [[encodeMessage('state', Uint8Array.of(1, 2, 3))], 4400],
    [[new Uint8Array(MAX_ROOM_MESSAGE_BYTES + 1)], 1009],
    [Array(20_000).fill(encodeMessage('vector', Uint8Array.of(0))), 4001],
  ];
  for (const [messages, code] of cases) {
    const socket = hub.socket('a.md').on('error', () => {});
    await once(socket, 'open');
    const closed = new Promise((resolve) => socket.on('close', resolve));
    for (const message of messages) socket.send(message);
    expect(await closed).toBe(code);
  }
  editor.append('still here\n');
  await holds(team, 'a.md', 'text\nstill here\n');
  expect(editor.provider.ws).toBe(original);
});

test("the manual's example adds its line", async () => {
  const team = await newTeam({ 'notes.md': 'Soup.\n' });
  const { address, token } = await serve(team);
  const example = /^```js\n(.*?)^```/ms.exec(readFileSync(join(CHECKOUT, 'docs/editors.md'), 'utf8'))?.[1];
  const project = tempFolder({ 'edit.mjs': String(example) });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(project, 'node_modules'), 'junction');
  execFileSync(process.execPath, ['edit.mjs', address, token], { cwd: project, env: {}, timeout: 60_000 });
  await holds(team, 'notes.md', 'Soup.\nBuy leeks.\n');
});

test('a secret that is saved by hand or pasted into a room reaches no other editor', async () => {
  const team = await newTeam({ 'saved.md': 'One\n', 'pasted.md': 'One\n' });
  const hub = await serve(team);
  const [reader, ada, bo] = [
    await hub.open('saved.md'),
    await hub.open('pasted.md'),
    await hub.open('pasted.md'),
  ];
  const token = githubToken();
  team.write({ 'saved.md': `One\n${token}\n` });
  ada.append(`${token}\n`);
  expect(await ada.closed).toMatchObject({ code: 4406 });
  await holds(team, 'pasted.md', `One\n${token}\n`);
  expect(JSON.parse((await team.run('check', '--json')).stdout)).toHaveLength(2);

  reader.text.insert(0, 'Zero\n');
  await (await hub.open('saved.md')).shows('Zero\nOne\n');
  team.write({ 'saved.md': 'One\nTwo\n' });
  await reader.shows('Zero\nOne\nTwo\n');
  const { names } = await team.json('vault', 'move', 'pasted.md');
  await bo.shows(`One\n{{secret:${names[0]}}}\n`);
  for (const { doc } of [reader, bo])
    expect(Buffer.from(Y.encodeStateAsUpdate(doc)).includes(token)).toBe(false);
  await hub.stop();
  await expectNowhere([token], team, { state: false });
});
