import { createEncoder, toUint8Array, writeVarUint } from 'lib0/encoding';
import { describe, expect, test } from 'vitest';
import { isWithin } from '../../src/engine/files/paths.ts';
import { decode, encode } from '../../src/engine/state/encoding.ts';
import { HostMessage, parse, ReplicaMessage } from '../../src/engine/sync/protocol.ts';
import { Chance, nth } from './chance.ts';
import { inSimulatedTime, pass } from './clock.ts';
import type { Way } from './devices.ts';
import { World } from './world.ts';

const FIRST = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 20);

const BEFORE = { 'a.md': 'one two\n', 'b.md': 'three\n', 'c.md': 'four\n', 'd.md': 'five\n' };
const AFTER = { 'a.md': 'zero one two six\n', 'b.md': 'three seven\n', 'e.md': 'four\n', 'f.md': 'eight\n' };
const TEXTS = [...Object.values(BEFORE), ...Object.values(AFTER), 'zero one two\n', 'one two six\n'];

/** The encoding's tags. */
const [BYTES, LIST, MAP, TEXT] = [116, 117, 118, 119];
const HUGE = [2 ** 24, 2 ** 31, 2 ** 32, Number.MAX_SAFE_INTEGER];

type Garbler = (message: Uint8Array, chance: Chance) => Uint8Array;

function declared(...numbers: number[]): Uint8Array {
  const encoder = createEncoder();
  for (const number of numbers) writeVarUint(encoder, number);
  return toUint8Array(encoder);
}

const noise = (chance: Chance) => Uint8Array.from({ length: chance.below(200) }, () => chance.below(256));

const flipped: Garbler = (bytes, chance) =>
  bytes.length === 0 ? bytes : bytes.with(chance.below(bytes.length), chance.below(256));

/** Changes the message's Yjs updates, state vectors and contents, and leaves it well formed. */
const inPayloads =
  (garble: Garbler): Garbler =>
  (message, chance) => {
    const visit = (value: unknown): unknown => {
      if (value instanceof Uint8Array) return garble(value, chance);
      if (Array.isArray(value)) return value.map(visit);
      if (typeof value !== 'object' || value === null) return value;
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, visit(inner)]));
    };
    return encode(visit(decode(message)));
  };

const GARBLERS: Record<string, Garbler> = {
  'random bytes': (_, chance) => noise(chance),
  'a changed byte': flipped,
  'its end cut off': (message, chance) => message.slice(0, chance.below(message.length)),
  'a huge declared length': (_, chance) => declared(chance.pick([BYTES, LIST, MAP, TEXT]), chance.pick(HUGE)),
  'deep nesting': (_, chance) =>
    Buffer.alloc(
      600_000,
      Uint8Array.from(
        chance.pick([
          [LIST, 1],
          [MAP, 1, 0],
        ]),
      ),
    ),
  'a changed byte in its payloads': inPayloads(flipped),
  'random bytes for payloads': inPayloads((_, chance) => noise(chance)),
  'huge declared lengths in its payloads': inPayloads((_, chance) =>
    declared(...Array.from({ length: 6 }, () => chance.pick([0, 1, 1, ...HUGE]))),
  ),
};

function isWellFormed(message: Uint8Array, way: Way): boolean {
  try {
    return Boolean(way === 'toHost' ? parse(ReplicaMessage, message) : parse(HostMessage, message));
  } catch {
    return false;
  }
}

/** A replica and its host exchange every kind of change, and one of their messages is garbled on its way. */
async function exchange(seed: number, way: Way, garble: Garbler): Promise<void> {
  const chance = new Chance(seed);
  await inSimulatedTime(chance, async () => {
    const world = new World(chance, 3, BEFORE);
    const [host, victim, bystander] = [world.host, nth(world.replicas, 0), nth(world.replicas, 1)];
    await world.settle();
    const { connection } = bystander;
    victim.disconnect();
    await pass(200);

    let ahead = chance.below(way === 'toHost' ? 4 : 7);
    let garbled: Uint8Array | undefined;
    victim.garble = (message, going) => {
      if (going !== way || ahead-- !== 0) return message;
      garbled = garble(message, chance);
      return garbled;
    };
    host.disk.write('a.md', 'zero one two\n');
    victim.disk.write('a.md', 'one two six\n');
    host.disk.remove('d.md');
    await world.pass(200);
    victim.disk.write('b.md', AFTER['b.md']);
    await world.pass(200);
    victim.disk.move('c.md', 'e.md');
    victim.disk.write('f.md', AFTER['f.md']);
    const settled = await world.settle();

    const context = `SEED=${seed} RUNS=1`;
    expect(garbled, context).toBeDefined();
    expect(settled, context).toBe(true);
    expect(bystander.connection, context).toBe(connection);
    expect(bystander.disk.files(), context).toEqual(host.disk.files());
    for (const error of world.errors)
      expect(error, context).toMatch(/^replica1: A sync message was refused: /);
    for (const { disk } of world.devices) {
      for (const [path, text] of Object.entries(disk.files()))
        if (!isWithin('inbox', path)) expect(TEXTS, context).toContain(text);
    }
    // A message that is still well formed may name another path or file, which a paired device is free to do.
    if (garbled && isWellFormed(garbled, way)) return;
    expect(world.errors, context).toEqual(['replica1: A sync message was refused: it is malformed.']);
    for (const { disk } of world.devices) expect(disk.files(), context).toEqual(AFTER);
  });
}

describe.each([
  ['the host', 'toHost'],
  ['a replica', 'toReplica'],
] as const)('a message to %s', (_, way) => {
  test.each(Object.entries(GARBLERS))(
    'with %s closes at most its own connection, and damages no file',
    async (_, garble) => {
      for (let seed = FIRST; seed < FIRST + RUNS; seed++) await exchange(seed, way, garble);
    },
    120_000 + 1000 * RUNS,
  );
});

test('a message that ends early is not completed from the memory that lies behind it', () => {
  const whole = encode({ type: 'want', wants: [{ id: 'a', vector: new Uint8Array(8) }] });
  expect(() => parse(ReplicaMessage, whole.subarray(0, -4))).toThrow(/malformed/);
});
