import { expect, test } from 'vitest';
import { teamOf } from './folder.ts';

const files = {
  'notes/Tea time.md': '',
  'notes/чай.md': '',
  'deep/er/ann.md': '',
  'deep/ann.md': '',
  'pic.png': '\0',
};

test.each([
  ['[a](Tea%20time.md#milk)', 'notes/Tea time.md'],
  ['[a](<./Tea time.md>)', 'notes/Tea time.md'],
  ['[a](%D1%87%D0%B0%D0%B9.md)', 'notes/чай.md'],
  ['![a](../pic.png)', 'pic.png'],
  ['[a](/deep/er/ann)', 'deep/er/ann.md'],
  ['[a]: ../deep/ann.md', 'deep/ann.md'],
  ['[[ANN|her]]', 'deep/ann.md'],
  ['[[er/ann#Birthday]]', 'deep/er/ann.md'],
  ['![[pic.png]]', 'pic.png'],
])('%s leads to %s, which knows of it', async (link, path) => {
  const { views } = await teamOf({ ...files, 'notes/from.md': `Hello\n\n${link}\n` });
  expect(await views.backlinks(path)).toMatchObject([{ path: 'notes/from.md', line: 3 }]);
  expect(await views.links('notes/from.md')).toMatchObject([{ path, line: 3, exists: true }]);
});

test('links to the web, within the file or out of the folder are not listed', async () => {
  const { views } = await teamOf({ 'a.md': '[a](https://example.com/b.md) [b](#top) [c](../b.md) [[../b]]' });
  expect(await views.links('a.md')).toEqual([]);
});

test('a link to a missing file starts to work when the file appears', async () => {
  const { folder, views } = await teamOf({ 'a.md': '[[tea]]' });
  expect(await views.links('a.md')).toMatchObject([{ path: 'tea.md', exists: false }]);
  await folder.save({ 'memory/tea.md': 'Green.' });
  expect(await views.backlinks('memory/tea.md')).toMatchObject([{ path: 'a.md' }]);
});
