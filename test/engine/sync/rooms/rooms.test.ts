import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Awareness, encodeAwarenessUpdate } from 'y-protocols/awareness';
import * as Y from 'yjs';
import { USER } from '../../../../src/engine/changes/change.ts';
import { MemoryState } from '../../../../src/engine/state/memory-state.ts';
import { decodeMessage, encodeMessage } from '../../../../src/engine/sync/rooms/messages.ts';
import { docFrom, RoomDoc, textIn } from '../../../../src/engine/sync/rooms/room-doc.ts';
import { Rooms } from '../../../../src/engine/sync/rooms/rooms.ts';
import { openQueue } from '../../../support/queue.ts';
import { tempFolder } from '../../../support/temp.ts';

const seeded = (numRuns: number) => ({
  seed: Number(process.env.SEED ?? 1),
  numRuns: Number(process.env.RUNS ?? numRuns),
});

async function openRooms(text: string, state = new MemoryState()) {
  const folder = await openQueue(tempFolder({ 'a.md': text }), { state });
  await folder.queue.rescan();
  const warnings: string[] = [];
  const rooms = new Rooms(folder.queue, state, (message) => warnings.push(message));
  onTestFinished(() => rooms.close());

  /** Speaks as a stock client does, without a socket between. */
  function connect(doc = new Y.Doc()) {
    const seen = { synced: false, code: 0 };
    const socket = {
      backlog: 0,
      send(bytes: Uint8Array) {
        const message = decodeMessage(bytes);
        if (message?.kind === 'update' || message?.kind === 'state') Y.applyUpdate(doc, message.body, 'hub');
        seen.synced ||= message?.kind === 'state';
      },
      close({ code }: { code: number }) {
        seen.code = code;
      },
    };
    const session = rooms.connect('a.md', socket);
    void session.receive(encodeMessage('vector', Y.encodeStateVector(doc)));
    void session.receive(encodeMessage('state', Y.encodeStateAsUpdate(doc)));
    doc.on(
      'update',
      (update, origin) => origin === 'hub' || session.receive(encodeMessage('update', update)),
    );
    return { doc, text: doc.getText('text'), seen, socket, session };
  }
  return {
    ...folder,
    rooms,
    warnings,
    async open(doc?: Y.Doc) {
      const client = connect(doc);
      await expect.poll(() => client.seen.synced || client.seen.code > 0).toBe(true);
      await folder.queue.between(() => {});
      return client;
    },
    read: () => readFileSync(folder.at('a.md'), 'utf8'),
    write: (data: string) => folder.queue.change({ author: USER }, (draft) => draft.write('a.md', data)),
  };
}

test('a burst of typing is one write, and a write from outside is not written back', async () => {
  const { open, read, write, changes, rooms } = await openRooms('');
  const { text } = await open();
  changes.length = 0;
  for (let at = 0; at < 500; at++) text.insert(at, 'x');
  await expect.poll(read).toHaveLength(500);
  await write('other\n');
  expect(text.toString()).toBe('other\n');
  await rooms.close();
  expect(changes).toHaveLength(2);
});

test('a save that nothing has seen yet is merged with the typing that follows it', async () => {
  const { open, read, at } = await openRooms('one\ntwo\n');
  const { text } = await open();
  writeFileSync(at('a.md'), 'one\ntwo\nsaved\n');
  text.insert(0, 'typed\n');
  await expect.poll(() => [read(), text.toString()]).toEqual(Array(2).fill('typed\none\ntwo\nsaved\n'));
});

test('where the file and an absent client changed the same word, the inbox has the client’s', async () => {
  const { open, read, write, notes } = await openRooms('Meet on Monday at noon.\n');
  const away = await open();
  away.session.closed();
  away.text.delete(8, 6);
  away.text.insert(8, 'Sunday');
  await write('Meet on Tuesday at noon.\n');
  await open(away.doc);
  expect([read(), away.text.toString()]).toEqual(Array(2).fill('Meet on Tuesday at noon.\n'));
  expect(notes()).toEqual([expect.stringContaining('Sunday')]);
});

test('typing before the first sync is merged, and a copy of the file is not', async () => {
  const { open, read } = await openRooms('line\n');
  const holding = (text: string) => {
    const doc = new Y.Doc();
    doc.getText('text').insert(0, text);
    return doc;
  };
  expect((await open(holding('line\n'))).seen.code).toBe(4409);
  await open(holding('early\n'));
  expect(read().split('\n').sort()).toEqual(['', 'early', 'line']);
});

test.each<[string, (text: Y.Text) => void]>([
  ['an embed', (text) => text.insertEmbed(0, { image: 'x' })],
  ['a NUL', (text) => text.insert(0, '\0')],
  ['another seed', (text) => text.doc?.getMap('crewfold').set('seed', 'other')],
])('%s is refused, and the typing before it is saved', async (_, spoil) => {
  const { open, read } = await openRooms('text');
  const [bad, good] = [await open(), await open()];
  bad.text.insert(4, ' before');
  spoil(bad.text);
  await expect.poll(() => bad.seen.code).toBe(4000);
  good.text.insert(0, 'good ');
  await expect.poll(read).toBe('good text before');
  expect((await open(bad.doc)).seen.code).toBeGreaterThanOrEqual(4400);
  expect(good.text.toString()).toBe('good text before');
});

test('a client that reads nothing is dropped', async () => {
  const { open, write } = await openRooms('text');
  const [slow, other] = [await open(), await open()];
  slow.socket.backlog = 64 * 1024 * 1024;
  await write('more text');
  expect([slow.seen.code, other.seen.code, other.text.toString()]).toEqual([4002, 0, 'more text']);
});

test('typing that cannot be stored is shown to nobody, and is saved once it can be', async () => {
  const state = new MemoryState();
  const { open, read, warnings } = await openRooms('text', state);
  const [typist, other] = [await open(), await open()];
  const write = state.write;
  state.write = () => Promise.reject(new Error('The disk is full.'));
  typist.text.insert(4, ' kept');
  await expect.poll(() => warnings).toEqual([expect.stringContaining('The disk is full.')]);
  expect(other.text.toString()).toBe('text');
  state.write = write;
  await expect.poll(() => [read(), other.text.toString()]).toEqual(['text kept', 'text kept']);
});

test('a document whose history outgrows its text starts over', async () => {
  const { open, read, state } = await openRooms('text');
  const { text, seen, doc } = await open();
  text.insert(0, 'x'.repeat(5 * 1024 * 1024));
  text.delete(0, text.length - 4);
  await expect.poll(() => seen.code).toBe(4000);
  expect((await open(doc)).seen.code).toBe(4409);
  expect([read(), (await open()).text.toString()]).toEqual(['text', 'text']);
  expect((await state.get<{ state: Uint8Array }>('rooms/doc/a.md'))?.state.length).toBeLessThan(200);
});

test('a damaged record of a room is replaced from the file', async () => {
  const { open, state } = await openRooms('text');
  await state.write(new Map([['rooms/doc/a.md', { state: Uint8Array.of(7, 7, 7), writers: [] }]]));
  expect((await open()).text.toString()).toBe('text');
});

test('under random typing, absences and writes, every word ends up in the file once', async () => {
  const step = fc.tuple(fc.constantFrom('type', 'type', 'write', 'leave', 'return'), fc.nat(1), fc.nat());
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 25 }), async (steps) => {
    const { open, read, queue, rooms, notes } = await openRooms('start\n');
    const clients = [await open(), await open()];
    const words = ['', 'start'];
    const lineStart = (text: string, pick: number) => text.lastIndexOf('\n', pick % text.length) + 1;
    const reconnect = async (who: number) => {
      clients[who]?.session.closed();
      clients[who] = await open(clients[who]?.doc);
    };
    for (const [index, [kind, who, pick]] of steps.entries()) {
      const [word, client] = [`word${index}`, clients[who]];
      if (kind === 'type' || kind === 'write') words.push(word);
      if (kind === 'type') client?.text.insert(lineStart(client.text.toString(), pick), `${word}\n`);
      else if (kind === 'leave') client?.session.closed();
      else if (kind === 'return') await reconnect(who);
      else {
        await queue.change({ author: USER }, (draft) => {
          const [text, at] = [read(), lineStart(read(), pick)];
          draft.write('a.md', `${text.slice(0, at)}${word}\n${text.slice(at)}`);
        });
      }
    }
    for (const who of [0, 1]) await reconnect(who);
    expect(read().split('\n').sort()).toEqual(words.sort());
    expect(clients.map(({ text }) => text.toString())).toEqual([read(), read()]);
    expect(notes()).toEqual([]);
    await rooms.close();
  });
  await fc.assert(property, seeded(25));
});

test('damaged messages are refused or harmless, and never spoil a document', () => {
  const author = new Y.Doc();
  author.clientID = 1;
  author.getText('text').insert(0, 'one 🙂 two');
  const stored = { state: Y.encodeStateAsUpdate(author), writers: [1] };
  const vector = Y.encodeStateVector(author);
  author.clientID = 2;
  author.getText('text').insert(3, ' and a half');
  author.getText('text').delete(1, 4);
  author.getText('text').insert(0, 'zero', { bold: true });
  author.getMap('other').set('list', new Y.Array());
  const awareness = new Awareness(author);
  onTestFinished(() => awareness.destroy());
  const valid = [
    encodeMessage('vector', vector),
    encodeMessage('state', Y.encodeStateAsUpdate(author)),
    encodeMessage('update', Y.encodeStateAsUpdate(author, vector)),
    encodeMessage('presence', encodeAwarenessUpdate(awareness, [2])),
  ];
  for (const message of valid) expect(decodeMessage(message)).toBeDefined();

  const byte = fc.oneof(fc.nat(12), fc.nat(255));
  const damaged = fc
    .tuple(fc.constantFrom(...valid), fc.array(fc.tuple(fc.nat(), byte), { maxLength: 4 }))
    .map(([message, faults]) => {
      const bytes = message.slice();
      for (const [at, value] of faults) bytes[at % bytes.length] = value;
      return bytes;
    });
  const property = fc.property(fc.oneof(damaged, damaged, fc.uint8Array()), (bytes) => {
    const message = decodeMessage(bytes);
    if (message?.kind !== 'update' && message?.kind !== 'state') return;
    const room = new RoomDoc(stored);
    if (!room.apply([message.body], 'client'))
      expect([room.text, room.takeNews()]).toEqual(['one 🙂 two', []]);
    const edited = `> ${room.text}!`;
    room.edit(edited);
    const peer = docFrom([stored.state, ...room.takeNews().map(({ update }) => update)]);
    expect([room.text, new RoomDoc(room.stored).text, textIn(peer)]).toEqual([edited, edited, edited]);
  });
  fc.assert(property, seeded(10_000));
});
