import { describe, expect, test } from 'vitest';
import { type Format, readDocument } from '../../../src/engine/documents/document.ts';
import { composeMarkdown, parseValue, patchFields } from '../../../src/engine/documents/patch.ts';

const set = (text: string, key: string, value: unknown, format: Format = 'markdown'): string =>
  patchFields(text, format, [{ key: key.split('.'), value }]);
const fenced = (yaml: string): string => `---\n${yaml}\n---\nBody`;

type Case = [before: string, key: string, value: unknown, after: string];

describe('frontmatter', () => {
  test.each<Case>([
    ['# top\na:   1  # why\nb: 2', 'a', 3, '# top\na:   3  # why\nb: 2'],
    ['a: 0x10', 'a', 16, 'a: 0x10'],
    ["a: 'x'", 'a', "it's", "a: 'it''s'"],
    ['a: "x"', 'a', 'y\nz', 'a: "y\\nz"'],
    ['a: x', 'a', 'Note: this #1', 'a: "Note: this #1"'],
    ['a: x', 'a', 'no', 'a: "no"'],
    ['a: x', 'a', '12:30', 'a: "12:30"'],
    ['a: x', 'a', '2026-01-02', 'a: "2026-01-02"'],
    ['a: # why', 'a', 1, 'a: 1 # why'],
    ['a: x # why', 'a', 'y\nz', 'a: |- # why\n  y\n  z'],
    ['a: | # why\n    x\n\nb: 1', 'a', 'y\nz\n', 'a: | # why\n    y\n    z\n\nb: 1'],
    ['a: >-\n  x\n  y', 'a', 'z', 'a: >-\n  z'],
    ['a: | # why\n  x', 'a', 1, 'a: 1 # why'],
    ['a: x\n    # deep', 'a', 'y\nz', 'a: "y\\nz"\n    # deep'],
    ['a: [ "x", "y" ] # why', 'a', ['x', 'y', 'z'], 'a: [ "x", "y", "z" ] # why'],
    ['a: [x,y,z]', 'a', ['w', 'x', 'z'], 'a: [w,x,z]'],
    ['a: [\n  x, # 1\n  y # 2\n  ]', 'a', ['y', 'z'], 'a: [\n  y, # 2\n  z\n  ]'],
    ['a:\n- x # 1\n- y # 2\n- z # 3', 'a', ['y', 'w', 'z'], 'a:\n- y # 2\n- w\n- z # 3'],
    ['a: # why\n  - x', 'a', [], 'a: [] # why'],
    ['a:\n  - b: 1\n    c: 2', 'a.0.c', 3, 'a:\n  - b: 1\n    c: 3'],
    ['a:\n  - b: 1\n    c: 2', 'a.0.b', undefined, 'a:\n  - c: 2'],
    ['a: {b: 1}', 'a.c', 2, 'a: {b: 1, c: 2}'],
    ['a:\n    b: 1\nz: 1', 'a.c.d', 2, 'a:\n    b: 1\n    c:\n        d: 2\nz: 1'],
    ['a: # why', 'a.b', 1, 'a: # why\n  b: 1'],
    ['a:\n  # kept\n  b: 1', 'a.b', undefined, 'a: {}\n  # kept'],
    ['a: 1\n# kept\nb:\n  - x\nc: 3', 'b', undefined, 'a: 1\n# kept\nc: 3'],
    ['a: 1', 'b.c', undefined, 'a: 1'],
    ['a: 1\na: 1', 'a', 2, 'a: 2\na: 2'],
    ['a: &x 1\nb: *x', 'b', 2, 'a: &x 1\nb: 2'],
    ['a: 1', '__proto__.b', 2, 'a: 1\n__proto__:\n  b: 2'],
    ['description: a: b\ntools: * # all', 'tools', ['Read'], 'description: a: b\ntools: [Read] # all'],
    ['description: a\n<x>\nuser: b\n</x>\n\ntools: *', 'description', 'c', 'description: c\n\ntools: *'],
    ['description: a\nb', 'Author', 'Bo', 'description: a\nb\n"Author": Bo'],
    ['a:1\nb:2', 'a', 3, 'a: 3\nb:2'],
    ['a: “x”', 'a', 'y', 'a: "y"'],
  ])('%j with %s set to %j becomes %j', (before, key, value, after) => {
    expect(set(fenced(before), key, value)).toBe(fenced(after));
  });

  test('a BOM, mixed line ends and a missing last newline survive', () => {
    expect(set('\uFEFF---\r\na: 1\nb: 2\r\n---', 'c.d', 3)).toBe(
      '\uFEFF---\r\na: 1\nb: 2\r\nc:\r\n  d: 3\r\n---',
    );
  });

  test('a file without frontmatter gets it, after the BOM and with its own line ends', () => {
    expect(set('\uFEFFTea.\r\n', 'a', 1)).toBe('\uFEFF---\r\na: 1\r\n---\r\nTea.\r\n');
    expect(set('---\nA rule.\n', 'a', 1)).toBe('---\na: 1\n---\n---\nA rule.\n');
  });

  test('several edits count in order', () => {
    const edits = [
      { key: ['a'], value: undefined },
      { key: ['a', 'b'], value: 1 },
      { key: ['c'], value: 2 },
    ];
    expect(patchFields(fenced('a: x'), 'markdown', edits)).toBe(fenced('a:\n  b: 1\nc: 2'));
  });

  test.each<[string, string, unknown, string]>([
    ['tools: [Read', 'a', 1, 'unreadable-file'],
    ['a: &x 1\nb: *x', 'a', 2, 'unsafe-edit'],
    ['a: &x 1\nb: *x', 'a', undefined, 'unsafe-edit'],
    ['a: text', 'a.b', 1, 'impossible-edit'],
    ['a: [x]', 'a.b', 1, 'impossible-edit'],
    ['a: 1', 'a', Number.NaN, 'impossible-edit'],
  ])('%j with %s set to %j is refused as %s', (yaml, key, value, code) => {
    expect(() => set(fenced(yaml), key, value)).toThrow(
      expect.objectContaining({ name: 'CrewfoldError', code }),
    );
  });
});

describe('JSON', () => {
  test.each<Case>([
    ['{ "a" : 1.0, "b": 2 }', 'b', 3, '{ "a" : 1.0, "b": 3 }'],
    ['{"a":1}', 'b', [1, 2], '{"a":1,"b":[1,2]}'],
    ['{"a": 1}', 'b.c', [1, 2], '{"a": 1, "b": {"c": [1, 2]}}'],
    ['{}\n', 'a', 1, '{\n  "a": 1\n}\n'],
    ['{\n  // none\n}', 'a', 1, '{\n  "a": 1\n  // none\n}'],
    ['{\r\n\t"a": 1 // why\r\n}', 'b.c', 2, '{\r\n\t"a": 1, // why\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}'],
    ['{\n  "a": 1,\n}', 'b', 2, '{\n  "a": 1,\n  "b": 2,\n}'],
    ['{\n  "a": 1, // why\n  "b": 2\n}', 'b', undefined, '{\n  "a": 1 // why\n}'],
    ['{\n  // why\n  "a": 1\n}', 'a', undefined, '{\n  // why\n}'],
    ['{\n  "a": ["x", "y"]\n}', 'a', ['y', 'z'], '{\n  "a": ["y", "z"]\n}'],
  ])('%j with %s set to %j becomes %j', (before, key, value, after) => {
    expect(set(before, key, value, 'json')).toBe(after);
  });

  test('JSON lines have no fields to set', () => {
    expect(() => set('{}\n', 'a', 1, 'jsonl')).toThrow(/records/);
  });
});

describe('a new file', () => {
  test('is written as a person would write it', () => {
    const fields = { name: 'cook', tools: ['Read'], gone: undefined, at: new Date(0), limits: { turns: 2 } };
    expect(composeMarkdown(fields, 'Cook.\n')).toBe(
      '---\nname: cook\ntools: [Read]\nat: "1970-01-01T00:00:00.000Z"\nlimits:\n  turns: 2\n---\nCook.\n',
    );
  });

  test('without fields has fences only if its body would pass for frontmatter', () => {
    expect(composeMarkdown({}, 'Tea.')).toBe('Tea.');
    const body = '---\ntools: Bash\n---\n';
    expect(readDocument(composeMarkdown({}, body), 'markdown')).toMatchObject({ body, bodyLine: 3 });
  });
});

describe('a typed value', () => {
  test.each<[string, unknown]>([
    ['2', 2],
    ['-0.5', -0.5],
    ['true', true],
    ['null', null],
    ['[a, b]', ['a', 'b']],
    ['[007, 2, "3"]', ['007', 2, '3']],
    ['{"a":1}', { a: 1 }],
    ['{a: [b]}', { a: ['b'] }],
  ])('%s is %j', (typed, value) => {
    expect(parseValue(typed)).toEqual(value);
  });

  test.each([
    '',
    'Note: this #1',
    '12:30',
    '007',
    '1.10',
    '1e3',
    '12345678901234567890',
    'no',
    '[draft] plan',
    '[a] #1',
    '[a',
    '[[Tea]]',
    '{name}',
    '"x"',
    '*',
  ])('%j stays as typed', (typed) => {
    expect(parseValue(typed)).toBe(typed);
  });
});
