import { expect, expectTypeOf, test } from 'vitest';
import { z } from 'zod';
import { defineCollection } from '../../../src/engine/views/collection.ts';
import { Folder, markdown } from './folder.ts';

const books = defineCollection({
  glob: 'books/**/*.md',
  schema: z.object({
    pages: z.number(),
    read: z.boolean().default(false),
    tags: z.array(z.string()).optional(),
  }),
});

const shelf = () =>
  new Folder({
    'books/c.md': markdown('pages: 30\ntags: [sea, war]'),
    'books/a.md': markdown('pages: 10\nread: true\ntags: [sea]'),
    'books/b.md': markdown('pages: 20'),
  });

test.each([
  ['agents/*.md', 'agents/cook.v2.md', 'cook.v2'],
  ['memory/**/*.md', 'Memory/people/ann.MD', 'people/ann'],
  ['skills/*/SKILL.md', 'skills/tea.v2/skill.md', 'tea.v2'],
  ['**/*.json', 'a/b.json', 'a/b'],
  ['config/settings.json', 'config/settings.json', 'settings'],
])('under %s, %s has the id %s', (glob, path, id) => {
  const collection = defineCollection({ glob, schema: z.object({}) });
  expect([collection.matches(path), collection.idOf(path)]).toEqual([true, id]);
});

test('an item keeps unknown keys, but a file cannot choose its own id or path', async () => {
  const views = await new Folder({
    'books/a.md': markdown('pages: 1\nid: x\npath: y\nmood: calm', 'Hi\n'),
  }).open({ books });
  const book = views.collection('books').get('a');
  expect(book).toEqual({ id: 'a', path: 'books/a.md', pages: 1, read: false, mood: 'calm', body: 'Hi' });
  expectTypeOf(book?.pages).toEqualTypeOf<number | undefined>();
  expectTypeOf(book?.body).toEqualTypeOf<string | undefined>();
});

test('each line of a JSON-lines file is a record, and a bad one is named by its line', async () => {
  const logs = defineCollection({ glob: '*.jsonl', schema: z.object({ n: z.number() }) });
  const folder = new Folder({ 'a.jsonl': '{"n":1}\n{"n":"2"}\n', 'b.jsonl': '{"n":1}\n\n{"n":"x"}\n' });
  const views = await folder.open({ logs });
  expect(
    views
      .collection('logs')
      .list()
      .map(({ records }) => records),
  ).toEqual([[{ n: 1 }, { n: 2 }]]);
  expect(views.diagnostics()).toMatchObject([{ path: 'b.jsonl', line: 3, code: 'field-wrong-type' }]);
});

test.each([
  [{}, 'abc'],
  [{ limit: 1, offset: 1 }, 'b'],
  [{ where: { pages: '20' } }, 'b'],
  [{ where: { read: 'false' }, offset: 1 }, 'c'],
  [{ where: { tags: 'sea' } }, 'ac'],
  [{ where: { tags: ['war', 'sea'] } }, 'c'],
  [{ where: { colour: 'red' } }, ''],
  [{ where: (book: { pages: number }) => book.pages > 10 }, 'bc'],
])('listing with %o gives "%s"', async (options, ids) => {
  const views = await shelf().open({ books });
  expect(
    views
      .collection('books')
      .list(options)
      .map(({ id }) => id),
  ).toEqual([...ids]);
});

test('subscribers hear of a change once, whatever another subscriber throws', async () => {
  const folder = shelf();
  const views = await folder.open({ books });
  const heard: string[][] = [];
  views.subscribe(() => {
    throw new Error('careless');
  });
  views.subscribe(() => Promise.reject(new Error('careless')));
  const stop = views
    .collection('books')
    .subscribe((events) => heard.push(events.map(({ type, id }) => `${type} ${id}`)));
  await folder.save({
    'books/a.md': undefined,
    'books/b.md': markdown('pages: 2'),
    'books/d.md': markdown('pages: 4'),
    'x.md': 'x',
  });
  stop();
  await folder.save({ 'books/b.md': undefined });
  expect(heard).toEqual([['removed a', 'changed b', 'added d']]);
});

test('of two files with one id, the usual spelling wins and the other is reported', async () => {
  const folder = new Folder({ 'books/a.MD': markdown('pages: 1'), 'books/a.md': markdown('pages: 2') });
  const views = await folder.open({ books });
  expect(views.collection('books').list()).toMatchObject([{ pages: 2 }]);
  expect(views.diagnostics()).toMatchObject([{ path: 'books/a.MD', code: 'id-taken' }]);
  await folder.save({ 'books/a.md': undefined });
  expect(views.collection('books').list()).toMatchObject([{ pages: 1 }]);
  expect(views.diagnostics()).toEqual([]);
});

test("an error in a collection's own code costs one file, not the views", async () => {
  const odd = defineCollection({
    glob: '*.md',
    schema: z.object({}),
    derive: ({ body }) => ({ n: BigInt(body) }),
  });
  const views = await new Folder({ 'a.md': '1', 'b.md': 'one' }).open({ odd });
  expect(views.collection('odd').list()).toMatchObject([{ n: 1n }]);
  expect(views.diagnostics()).toMatchObject([{ path: 'b.md', code: 'check-failed' }]);
});
