import { randomBytes } from 'node:crypto';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { codeOf } from '../../../src/engine/errors.ts';
import { PIECE_BYTES, type Piece, PieceReader } from '../../../src/engine/history/mirror/pieces.ts';
import { tempFolder } from '../../support/temp.ts';
import { type Hub, hubWith, openHub } from './setup.ts';

type Wire = (pieces: AsyncIterable<Piece>) => AsyncIterable<Piece>;

const newReplica = () => openHub(tempFolder(), { commits: false, mirrors: 'write' });

/** Returns how many pieces it took. */
async function follow(host: Hub, { history }: Hub, wire: Wire = (pieces) => pieces): Promise<number> {
  const { exchange } = host.history;
  const tip = String(host.history.head().tip);
  let count = 0;
  await history.mirror.fetch(
    { ...exchange.shipment(tip), branch: 'main' },
    undefined,
    async function* (known) {
      for await (const piece of wire(exchange.send(tip, known))) {
        count++;
        yield piece;
      }
    },
  );
  await history.mirror.moveTo(tip);
  return count;
}

test('merges, links, and a file that became a folder reach the mirror, and no working file does', async () => {
  const [host, replica] = [await hubWith({ a: 'A' }), await newReplica()];
  await follow(host, replica);
  await host.edit({ a: null, 'a/b.md': 'B' });
  await host.close();
  host.git('switch', '-c', 'side', 'HEAD~1');
  symlinkSync('a', join(host.root, 'link'));
  host.git('add', 'link');
  host.git('commit', '-m', 'Link');
  host.git('switch', 'main');
  host.git('merge', 'side');
  await follow(host, replica);
  replica.git('fsck', '--strict');
  expect(replica.git('log', '--stat')).toBe(host.git('log', '--stat'));
  expect(replica.git('ls-files', '--stage')).toBe(host.git('ls-files', '--stage'));
  expect(replica.read('a/b.md')).toBeUndefined();
});

test('small edits to a long file travel as differences, over several commits too', async () => {
  const text = randomBytes(50_000).toString('hex');
  const [host, replica] = [await hubWith({ 'notes/long.md': text }), await newReplica()];
  await follow(host, replica);
  for (const mark of ['one', 'two']) await host.edit({ 'notes/long.md': `${mark} ${text} ${mark}` });
  let bytes = 0;
  await follow(host, replica, async function* (pieces) {
    for await (const piece of pieces) {
      bytes += piece.data.length;
      yield piece;
    }
  });
  expect(bytes).toBeLessThan(1000);
  replica.git('fsck', '--strict');
  expect(replica.git('log', '-p')).toBe(host.git('log', '-p'));
});

test('an interrupted fetch moves no branch, and goes on from what it stored', async () => {
  const [host, replica] = [await hubWith({}), await newReplica()];
  for (let n = 0; n < 5; n++) await host.edit({ 'big.bin': randomBytes(4 * PIECE_BYTES) });
  const broken = follow(host, replica, async function* (pieces) {
    let left = 18;
    for await (const piece of pieces) {
      if (left-- === 0) throw new Error('cut off');
      yield piece;
    }
  });
  await expect(broken).rejects.toThrow('cut off');
  expect(replica.history.head().tip).toBeUndefined();
  expect(await follow(host, replica)).toBeLessThan(10);
  expect(replica.history.head()).toEqual(host.history.head());
  replica.git('fsck', '--strict');
});

test('whichever byte changes on the way, the history is refused and no ref moves', async () => {
  const [host, replica] = [await hubWith({ 'a/b.md': 'Some words.\n' }), await newReplica()];
  await fc.assert(
    fc.asyncProperty(fc.nat(), async (place) => {
      const changed = follow(host, replica, async function* (pieces) {
        for await (const { data, last } of pieces) {
          const bytes = inflateSync(data);
          bytes.writeUInt8(bytes.readUInt8(place % bytes.length) ^ 1, place % bytes.length);
          yield { data: deflateSync(bytes), last };
        }
      });
      await expect(changed).rejects.toMatchObject({ code: 'bad-transfer' });
      expect(replica.git('for-each-ref')).toBe('');
      rmSync(join(replica.root, '.git/objects'), { recursive: true });
      replica.git('init');
    }),
    { seed: 1, numRuns: 25 },
  );
});

test('any bytes are either objects or a refusal, and a piece cannot unpack beyond its limit', () => {
  const outcome = (data: Uint8Array) => {
    try {
      return new PieceReader().read({ data: Buffer.from(data), last: true }) && 'read';
    } catch (error) {
      return codeOf(error);
    }
  };
  fc.assert(
    fc.property(fc.uint8Array(), fc.boolean(), (bytes, packed) => {
      expect(['read', 'bad-transfer']).toContain(outcome(packed ? deflateSync(bytes) : bytes));
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect(outcome(deflateSync(Buffer.alloc(5 * PIECE_BYTES)))).toBe('bad-transfer');
});

test("a replica's edits leave nothing pending in its state", async () => {
  const replica = await newReplica();
  await replica.save({ 'a.md': 'A' });
  expect((await replica.state.entries('history/')).map(([key]) => key)).toEqual(['branch']);
});
