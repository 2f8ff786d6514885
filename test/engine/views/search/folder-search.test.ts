import { expect, test } from 'vitest';
import { markdown, teamOf } from '../folder.ts';

test.each([
  ['planning', 'She plans the meals.'],
  ['ОРЕХОВ', 'Аллергия на орехи.'],
  ['мед', 'Любит мёд.'],
  ['новый', 'Купили новую плиту.'],
  ['cafe', 'Meet at the Café.'],
  ['café', 'Meet at the cafe\u0301.'],
  ['strasse', 'Lange Straße'],
  ['usb3', 'ＵＳＢ３ port'],
  ['西湖', '我们住在杭州西湖附近。'],
  ['猫', '家里有一只猫。'],
  ['python', '我用Python写代码'],
  ['ラーメン', '昨日はﾗｰﾒﾝを食べた'],
  ['ข้าว', 'ฉันกินข้าวผัด'],
  ['서울', '서울에서 살아요'],
  ['किताब', 'यह किताब है'],
])('%s finds "%s"', async (query, text) => {
  const { views } = await teamOf({ 'memory/a.md': text, 'memory/b.md': 'Other words. Другое. 湖南西部。' });
  expect(views.search(query).map(({ id }) => id)).toEqual(['a']);
});

test('a title beats a body, and equal scores go by path', async () => {
  const { views } = await teamOf({
    'memory/c.md': markdown('title: tea', 'cup'),
    'memory/b.md': markdown('title: cup', 'tea'),
    'memory/a.md': markdown('title: cup', 'tea'),
  });
  expect(views.search('tea').map(({ id }) => id)).toEqual(['c', 'a', 'b']);
});

test('text outside the collections is found under files, and has no diagnostics', async () => {
  const { views } = await teamOf({
    'memory/a.md': 'tea',
    'mine/x.md': '---\na: [tea\n',
    '.gitignore': 'tea',
    'x.png': 'tea\0',
  });
  expect(views.search('tea', { in: 'files' })).toMatchObject([{ id: 'mine/x.md', collection: 'files' }]);
  expect(views.search('tea', { in: ['files', 'facts'] })).toHaveLength(2);
  expect(views.diagnostics()).toEqual([]);
});

test('an empty or enormous query is answered, and an unknown collection is named', async () => {
  const { views } = await teamOf({ 'memory/a.md': 'tea' });
  expect([views.search(''), views.search('"*( -'), views.search('tea', { limit: 0 })]).toEqual([[], [], []]);
  expect(views.search('tea and more '.repeat(100_000))).toHaveLength(1);
  expect(() => views.search('tea', { in: 'fact' })).toThrow(/no collection "fact".*facts/);
});
