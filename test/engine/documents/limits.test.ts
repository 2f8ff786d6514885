import { expect, test } from 'vitest';
import { readDocument } from '../../../src/engine/documents/document.ts';
import { MAX_FRONTMATTER_LENGTH, MAX_NESTING, MAX_WARNINGS } from '../../../src/engine/documents/limits.ts';
import { patchFields } from '../../../src/engine/documents/patch.ts';

const fenced = (yaml: string): string => `---\n${yaml}\n---\n`;
const lines = (count: number, line: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => line(n)).join('\n');
const brackets = (depth: number): string => '['.repeat(depth) + ']'.repeat(depth);

test.each([
  [
    'an alias bomb',
    `a0: &a0 [x]\n${lines(30, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`)}`,
    'too-many-aliases',
  ],
  [
    'many aliases of a long text',
    `a: &a ${'x'.repeat(50_000)}\nb: [${'*a, '.repeat(100)}]`,
    'too-many-aliases',
  ],
  ['deep brackets', `a: ${brackets(100_000)}`, 'nested-too-deep'],
  ['deep dashes', `a:\n  ${'- '.repeat(100_000)}x`, 'nested-too-deep'],
  ['deep indentation', lines(500, (n) => `${' '.repeat(n)}a:`), 'nested-too-deep'],
  ['too much text', `a: ${'x'.repeat(MAX_FRONTMATTER_LENGTH)}`, 'frontmatter-too-large'],
])('frontmatter with %s is an error', (_, yaml, code) => {
  expect(readDocument(fenced(yaml), 'markdown').problems).toMatchObject([{ severity: 'error', code }]);
});

test('a value cannot hold itself', () => {
  expect(() => JSON.stringify(readDocument(fenced('a: &a [*a]'), 'markdown').fields)).not.toThrow();
});

test.each(['markdown', 'json'] as const)('%s may nest up to the limit, and no deeper', (format) => {
  const read = (depth: number) => {
    const json = `{"a": ${brackets(depth - 1)}}`;
    return readDocument(format === 'json' ? json : fenced(json.slice(1, -1)), format).problems;
  };
  expect(read(MAX_NESTING)).toEqual([]);
  expect(read(MAX_NESTING + 1)).toMatchObject([{ code: 'nested-too-deep' }]);
  expect(read(100_000)).toMatchObject([{ code: 'nested-too-deep' }]);
});

test('a description with hundreds of colons is not taken for deep nesting', () => {
  const description = 'user: hello '.repeat(300).trim();
  expect(readDocument(fenced(`description: ${description}`), 'markdown').fields).toEqual({ description });
});

test('50,000 keys can be read, located and patched', () => {
  const text = fenced(lines(50_000, (n) => `k${n}: ${n}`));
  expect(readDocument(text, 'markdown').lineOf(['k49999'])).toBe(50_001);
  expect(patchFields(text, 'markdown', [{ key: ['k7'], value: 8 }])).toBe(text.replace('k7: 7', 'k7: 8'));
});

test('warnings are capped, and the records after them still load', () => {
  const document = readDocument(`${'{"torn\n'.repeat(1000)}{"n":1}\n`, 'jsonl');
  expect(document.problems).toHaveLength(MAX_WARNINGS);
  expect(document.records).toEqual([{ value: { n: 1 }, line: 1001 }]);
});
