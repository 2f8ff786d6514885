import { expect, test } from 'vitest';
import { linksIn } from '../../../src/engine/documents/links.ts';

const placesIn = async (text: string) => (await linksIn(text)).map(({ target, line }) => `${target}:${line}`);

test('lines are counted in the whole file', async () => {
  const text = '---\r\ntitle: x\r\n---\r\n# [[a]]\r\n\r\n- one\r\n  two [[b]]\r\n\r\n    [c](c.md)\r\n';
  expect(await placesIn(text)).toEqual(['a:4', 'b:7', 'c.md:9']);
});

test('a link has its text and its fragment', async () => {
  expect(await linksIn('[the *plan*](a.md#may) [[b|Bee]]')).toEqual([
    { kind: 'markdown', target: 'a.md', fragment: 'may', text: 'the plan', line: 1 },
    { kind: 'wiki', target: 'b', text: 'Bee', line: 1 },
  ]);
});

test.each([
  '`[[a]]` and `[a](a.md)`',
  '```\n\n[[a]]\n\n[a](a.md)\n```',
  '````md\n```\n[[a]]\n```\n````',
  '- item\n  ~~~\n  [[a]]\n  ~~~',
  'text\n\n    [a](a.md)',
  '\\[[a]]',
  '<!-- [[a]] -->',
])('there is no link in %j', async (text) => {
  expect(await placesIn(`${text}\n\n[[end]]`)).toEqual([expect.stringMatching(/^end:/)]);
});

test.each(['[', '[a](', '> ', '- ', '*a _', '[[', '`a``', '<a ', '![[]()'])(
  'a flood of %j hides no link before it, and ends',
  async (unit) => {
    for (const flood of [`${unit.repeat(200_000)}[a](b)`, `${unit.repeat(300)}[a](b)\n`.repeat(1000)]) {
      expect((await placesIn(`[[first]]\n\n${flood}`))[0]).toBe('first:1');
    }
  },
);
