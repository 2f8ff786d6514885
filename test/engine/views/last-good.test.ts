import { expect, test } from 'vitest';
import { USER } from '../../../src/engine/changes/change.ts';
import { bytesOf, contentOf } from '../../../src/engine/files/content.ts';
import { MAX_TEXT_BYTES } from '../../../src/engine/limits.ts';
import { StateBatch } from '../../../src/engine/state/state-store.ts';
import { collections } from '../../../src/team/collections.ts';
import { Folder, markdown, teamOf } from './folder.ts';

const COOK = 'agents/cook.md';
const good = markdown('tools: Read', 'Soup.');
const broken = markdown('tools: "*"\ninitiative: 5');

test.each([
  ['field-out-of-range', 3, broken],
  ['unclosed-frontmatter', 1, '---\ntools: Read\n'],
  ['file-empty', 1, ''],
  ['file-binary', 1, Uint8Array.of(0xff, 0xfe, 0x2d, 0)],
  ['file-not-utf8', 2, Uint8Array.of(0x61, 0x0a, 0xcf, 0xee)],
  ['file-too-large', 1, 'a'.repeat(MAX_TEXT_BYTES + 1)],
])('a file with %s at line %i keeps its last good value, with no cache too', async (code, line, content) => {
  const { folder, views } = await teamOf({ [COOK]: good });
  await folder.save({ [COOK]: markdown('initiative: 9') });
  await folder.save({ [COOK]: content });
  for (const opened of [views, await folder.rebuild(collections)]) {
    expect(opened.collection('agents').get('cook')?.tools).toEqual(['Read']);
    expect(opened.diagnostics()).toMatchObject([{ path: COOK, line, severity: 'error', code }]);
    expect(opened.search('soup')).toMatchObject([{ id: 'cook' }]);
  }
});

test.each([
  ['mended', good],
  ['deleted', undefined],
])('nothing is kept for a broken file once it is %s', async (_, content) => {
  const { folder, views } = await teamOf({ [COOK]: good });
  await folder.save({ [COOK]: broken });
  await folder.save({ [COOK]: content });
  expect(await folder.state.entries('')).toEqual([]);
  expect(views.diagnostics()).toEqual([]);
});

test('the last good value follows a rename', async () => {
  const { folder, views } = await teamOf({ [COOK]: good });
  await folder.save({ [COOK]: broken });
  await folder.rename(COOK, 'agents/chef.md');
  expect(views.collection('agents').list()).toMatchObject([{ id: 'chef', tools: ['Read'] }]);
});

test('a file that arrives broken takes the newest readable version in its history', async () => {
  const folder = new Folder();
  const views = await folder.open(collections, {
    async *earlierVersions(path) {
      if (path !== COOK) throw new Error('history is damaged');
      yield* [broken, good, markdown('tools: Bash')].map(bytesOf);
    },
  });
  await folder.save({ [COOK]: broken, 'agents/new.md': broken });
  expect(views.collection('agents').list()).toMatchObject([{ id: 'cook', tools: ['Read'] }]);
  expect(views.diagnostics()).toHaveLength(2);
});

test('a change that is never stored leaves the views as they were', async () => {
  const { views } = await teamOf({ [COOK]: good });
  const files = [{ path: COOK, before: contentOf(good), after: undefined }];
  await views.follow({ author: USER, files }, new StateBatch());
  expect(views.collection('agents').size).toBe(1);
});

test('a value can be checked before it is written', async () => {
  const { views } = await teamOf();
  expect(views.problemsIn(COOK, bytesOf(broken))).toEqual([
    { line: 3, severity: 'error', code: 'field-out-of-range', message: 'initiative is 5; use 0, 1 or 2' },
  ]);
  expect(views.problemsIn('mine.json', bytesOf('{'))).toEqual([]);
});
