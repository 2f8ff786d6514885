import { expect, onTestFinished, test } from 'vitest';
import { diskCache } from '../../../src/engine/state/disk-cache.ts';
import { decodeWithin, encode } from '../../../src/engine/state/encoding.ts';
import { LevelState } from '../../../src/engine/state/level-state.ts';
import { MemoryState } from '../../../src/engine/state/memory-state.ts';
import { tempFolder, writeFiles } from '../../support/temp.ts';
import { filesIn } from '../../support/tree.ts';

test.each([
  ['memory', async () => new MemoryState()],
  ['disk', () => LevelState.open(tempFolder())],
])('state in %s keeps, lists and deletes values', async (_, open) => {
  const state = await open();
  onTestFinished(() => state.close());
  await state.write(
    new Map(Object.entries({ 'a/2': { bytes: Uint8Array.of(1) }, 'a/🙂': 3, 'a/1': 'x', 'ab/1': 1 })),
  );
  await state.write(new Map([['a/1', undefined]]));
  expect(await state.entries('a/')).toEqual([
    ['2', { bytes: Uint8Array.of(1) }],
    ['🙂', 3],
  ]);
  expect(await state.getMany(['a/1', 'ab/1'])).toEqual([undefined, 1]);
});

test('state on disk has one owner at a time', async () => {
  const location = tempFolder();
  const first = await LevelState.open(location);
  await expect(LevelState.open(location)).rejects.toMatchObject({ code: 'locked' });
  await first.close();
  await (await LevelState.open(location)).close();
});

test('a damaged cache entry is a missing one', async () => {
  const folder = tempFolder();
  const cache = diskCache(folder);
  await cache.write('views', Buffer.from('content'));
  expect(String(await cache.read('views'))).toBe('content');
  writeFiles(folder, { views: filesIn(folder).views?.slice(0, -1) ?? '' });
  expect(await cache.read('views')).toBeUndefined();
});

test('bytes that ask for too many values, or nest too deep, are refused before they are built', () => {
  const limits = { values: 10, depth: 3 };
  expect(decodeWithin(encode({ a: [1, { b: 'c' }] }), limits)).toEqual({ a: [1, { b: 'c' }] });
  for (const value of [Array(11).fill(0), [[[[]]]]])
    expect(() => decodeWithin(encode(value), limits)).toThrow(RangeError);
});
