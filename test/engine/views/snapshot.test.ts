import { expect, test } from 'vitest';
import { z } from 'zod';
import { defineCollection } from '../../../src/engine/views/collection.ts';
import { fingerprintOf } from '../../../src/engine/views/fingerprint.ts';
import { collections } from '../../../src/team/collections.ts';
import { Folder, markdown, teamOf } from './folder.ts';

const files = {
  'memory/a.md': 'apple',
  'memory/b.md': 'pear',
  'memory/c.md': 'plum',
  'notes.txt': 'apple pie',
};
const notesOf = (schema: z.ZodType) => ({ notes: defineCollection({ glob: '*.md', schema }) });

test('a restart reads what changed since the cache was saved, and one sample', async () => {
  const { folder, views } = await teamOf(files);
  await views.saveCache();
  await folder.save({ 'memory/c.md': 'apple tart' });
  folder.reads.length = 0;
  expect((await folder.open(collections)).search('apple')).toHaveLength(3);
  expect(folder.reads).toEqual(['memory/a.md', 'memory/c.md']);
});

test('an unchanged folder does not write its cache again, even with a broken file in it', async () => {
  const { folder, views } = await teamOf({ ...files, 'agents/a.md': markdown('initiative: 7') });
  await views.saveCache();
  await views.saveCache();
  await (await folder.open(collections)).saveCache();
  expect(folder.cacheWrites).toBe(1);
});

test.each([
  ['cut short', (bytes: Uint8Array) => bytes.slice(0, -9)],
  ['empty', () => new Uint8Array()],
  ['at an odd address', (bytes: Uint8Array) => Buffer.concat([Uint8Array.of(0), bytes]).subarray(1)],
])('a cache that is %s changes no answer', async (_, damage) => {
  const { folder, views } = await teamOf(files);
  await views.saveCache();
  for (const [name, bytes] of folder.cached) folder.cached.set(name, damage(bytes));
  expect((await folder.open(collections)).search('apple')).toEqual(views.search('apple'));
});

test.each([
  ['a limit', z.number().max(9), z.number().max(2)],
  ['a function', z.number().refine((n) => n < 9), z.number().refine((n) => n < 2)],
])('a cache is not used after %s in the schema changes', async (_, before, after) => {
  const folder = new Folder({ 'a.md': markdown('n: 1'), 'b.md': markdown('n: 5') });
  await (await folder.open(notesOf(z.object({ n: before })))).saveCache();
  expect((await folder.open(notesOf(z.object({ n: after })))).collection('notes').size).toBe(1);
});

test('a cache is not used when the same source gives other items', async () => {
  const times = (factor: number) => notesOf(z.object({ n: z.number().transform((n) => n * factor) }));
  const folder = new Folder({ 'a.md': markdown('n: 1') });
  await (await folder.open(times(2))).saveCache();
  expect((await folder.open(times(3))).collection('notes').list()).toMatchObject([{ n: 3 }]);
});

test('the fingerprint changes with the build, and not with the use of a schema', async () => {
  const notes = notesOf(
    z.object({ n: z.int().min(0).default(1), next: z.lazy(() => z.string().optional()) }),
  );
  const unused = fingerprintOf(notes);
  await new Folder({ 'a.md': markdown('n: 1'), 'b.md': markdown('n: -1') }).open(notes);
  expect(fingerprintOf(notes)).toBe(unused);
  expect(fingerprintOf(notes, 'another')).not.toBe(unused);
});

test('a value that JSON cannot hold is the same after a restart', async () => {
  const notes = notesOf(z.object({ on: z.coerce.date() }));
  const folder = new Folder({ 'a.md': markdown('on: 2025-03-14') });
  await (await folder.open(notes)).saveCache();
  expect((await folder.open(notes)).collection('notes').list()).toMatchObject([
    { on: new Date('2025-03-14') },
  ]);
});
