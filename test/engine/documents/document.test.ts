import { describe, expect, test } from 'vitest';
import { formatOf, readDocument } from '../../../src/engine/documents/document.ts';
import { splitFrontmatter } from '../../../src/engine/documents/frontmatter.ts';

const faults = (text: string, format: 'markdown' | 'json' | 'jsonl' = 'markdown') =>
  readDocument(text, format).problems.map(({ line, severity, code }) => `${line} ${severity} ${code}`);

test('the format follows the extension, in any letter case', () => {
  const paths = ['a.md', 'b/A.MD', 'a.Markdown', 'a.json', 'a.JSONL', 'a.txt', 'md', 'a.md/b'];
  expect(paths.map(formatOf)).toEqual([
    'markdown',
    'markdown',
    'markdown',
    'json',
    'jsonl',
    undefined,
    undefined,
    undefined,
  ]);
});

describe('Markdown', () => {
  const clean = '---\nname: cook\nlimits:\n  turns: 2\ntools:\n  - Read\n  - Grep\n---\nCook.\n\nWell.\n';
  const fields = { name: 'cook', limits: { turns: 2 }, tools: ['Read', 'Grep'] };

  test.each([
    ['as it is', clean],
    ['with CRLF', clean.replaceAll('\n', '\r\n')],
    ['with CR', clean.replaceAll('\n', '\r')],
    ['with a BOM', `\uFEFF${clean}`],
    ['with spaces after the fences', clean.replaceAll('---', '--- \t')],
    ['with longer fences', clean.replaceAll('---', '-----')],
    ['with blank lines above', `\n \n${clean}`],
    ['with a comment above', `<!-- MIT -->\n${clean}`],
    ['with its language named', clean.replace('---', '---yaml')],
    ['closed by dots', clean.replace('\n---', '\n...')],
  ])('a file reads the same %s', (_, text) => {
    expect(readDocument(text, 'markdown')).toMatchObject({ fields, body: 'Cook.\n\nWell.\n', problems: [] });
    const { head, body } = splitFrontmatter(text);
    expect(head + body).toBe(text);
    expect(body).toMatch(/^Cook/);
  });

  test('fields and the body know their lines, and a missing field gets the nearest', () => {
    const { lineOf, bodyLine } = readDocument(`\n${clean}`, 'markdown');
    const paths = [['name'], ['limits', 'turns'], ['tools', 1], ['limits', 'none'], ['none'], []];
    expect(paths.map(lineOf)).toEqual([3, 5, 8, 4, 1, 1]);
    expect(bodyLine).toBe(10);
  });

  test('a heading right below the frontmatter is body', () => {
    expect(readDocument('---\na: 1\n--- \n# Title\n', 'markdown').body).toBe('# Title\n');
  });

  test('times and dates stay text', () => {
    const text = '---\nat: 12:30\nday: 2026-01-02\nanswer: no\n---\n';
    expect(readDocument(text, 'markdown').fields).toEqual({ at: '12:30', day: '2026-01-02', answer: 'no' });
  });

  test.each([
    '',
    'Likes tea.',
    '---\nJust a thought.\n',
    '---\nNote: call the bank\n',
    '---\n\nOne thought.\n\n---\n\nAnother.\n',
    '---\n\n# Title\n\n---\n',
    '---\n- milk\n- eggs\n---\n',
    '---\nDear Ann, one thing: come early.\nYours, Bo\n---\n',
    'Title\n---\nText\n',
  ])('the note %j is all body', (text) => {
    expect(readDocument(text, 'markdown')).toMatchObject({
      fields: {},
      body: text,
      bodyLine: 1,
      problems: [],
    });
    expect(splitFrontmatter(`\uFEFF${text}`)).toEqual({ head: '\uFEFF', body: text });
  });

  test.each([
    ['---\nname: a\ntools: Read\nBody\n', '1 error unclosed-frontmatter'],
    ['---\ndescription: Cooks\n\nYou cook.\n\n---\n\nMore\n', '4 error unclosed-frontmatter'],
    ['name: a\ntools: Read\n---\nBody\n', '1 error misplaced-frontmatter'],
    ['# Cook\n\n---\nname: a\ntools: Read\n---\n', '1 error misplaced-frontmatter'],
    ['—\nname: a\ntools: Read\n—\n', '1 error misplaced-frontmatter'],
    ['---\ndescription: A\n---\nB\ntools: Read\n---\n', '3 error misplaced-frontmatter'],
    ['---\ntools = ["Read"]\n---\n', '2 error stray-line'],
    ['---js\n{ name: (globalThis.ran = true) }\n---\n', '1 error frontmatter-language'],
    ['+++\ntools = ["Read"]\n+++\n', '1 error frontmatter-language'],
    ['---\nname: a\n<<<<<<< HEAD\ntools: Read\n=======\n>>>>>>> b\n---\n', '3 error conflict-markers'],
    ['<<<<<<< HEAD\n---\ntools: Read\n---\n=======\n>>>>>>> b\n', '1 error conflict-markers'],
    ['---\nname: a\n---\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> b\n', '4 warning conflict-markers'],
  ])('%j gives %s', (text, fault) => {
    expect(faults(text)).toEqual([fault]);
    expect(globalThis).not.toHaveProperty('ran');
  });

  test('a conflict quoted in a code block is no problem', () => {
    expect(faults('```\n<<<<<<< HEAD\n=======\n>>>>>>> b\n```\n')).toEqual([]);
  });
});

describe('JSON', () => {
  test('comments, trailing commas and a BOM are fine', () => {
    const document = readDocument('\uFEFF{\r\n  // why\r\n  "a": [1,\r\n 2,], /* b */\r\n}', 'json');
    expect(document).toMatchObject({ fields: { a: [1, 2] }, body: '', problems: [] });
    expect(document.lineOf(['a', 1])).toBe(4);
  });

  test('strict JSON knows its lines too', () => {
    expect(readDocument('{\n"a": {\n"b": 1}}', 'json').lineOf(['a', 'b'])).toBe(3);
  });

  test.each([
    ['', '1 error invalid-json'],
    ['{\n"a": 1\n"b": 2}', '3 error invalid-json'],
    ['{\n"a": [1\n\n', '2 error invalid-json'],
    ['{}\n{}', '2 error invalid-json'],
    ['[1]', '1 error not-an-object'],
    ['{"a": 1,\n"a": 2}', '2 error duplicate-key'],
    ['{"a": 1,\n"a": 1}', '2 warning duplicate-key'],
    ['{\n<<<<<<< HEAD\n}', '2 error conflict-markers'],
  ])('%j gives %s', (text, fault) => {
    expect(faults(text, 'json')).toEqual([fault]);
  });

  test('records saved as one JSON list load, with a warning', () => {
    const text = '[\n  {\n    "n": 1\n  },\n  {"n": 2}\n]\n';
    expect(readDocument(text, 'jsonl').records).toEqual([
      { value: { n: 1 }, line: 2 },
      { value: { n: 2 }, line: 5 },
    ]);
    expect(faults(text, 'jsonl')).toEqual(['1 warning records-in-a-list']);
  });

  test('a torn line is a warning, and the other lines load', () => {
    const text = '{"n":1}\r\n\r\n{"n":\r\n{"n":3,}\r\n{"n":4';
    expect(readDocument(text, 'jsonl').records).toEqual([
      { value: { n: 1 }, line: 1 },
      { value: { n: 3 }, line: 4 },
    ]);
    expect(faults(text, 'jsonl')).toEqual(['3 warning broken-record', '5 warning broken-record']);
  });
});

test.each([
  ['markdown', '---\n__proto__: x\n---\n'],
  ['markdown', '---\n__proto__:\n  tools: all\n---\n'],
  ['markdown', '---\na: *\n__proto__:\n  tools: all\n---\n'],
  ['json', '{"__proto__": {"tools": "all"}}'],
  ['json', '{"__proto__": {"tools": "all"},}'],
] as const)('__proto__ is an ordinary key in %s %j', (format, text) => {
  const { fields } = readDocument(text, format);
  expect(Object.keys(fields)).toContain('__proto__');
  expect(Object.getPrototypeOf(fields)).toBe(Object.prototype);
  expect(fields.tools).toBeUndefined();
});

test('JSON pasted with its code fence is read, and a fence inside frontmatter is named', () => {
  expect(readDocument('```json\n{"a": 1}\n```\n', 'json')).toMatchObject({
    fields: { a: 1 },
    problems: [{ severity: 'warning', code: 'code-fence' }],
  });
  expect(readDocument('---\n```yaml\nkind: a\n```\n---\n', 'markdown').problems).toMatchObject([
    { line: 2, severity: 'error' },
  ]);
});
