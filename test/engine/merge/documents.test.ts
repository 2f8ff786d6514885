import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { readDocument } from '../../../src/engine/documents/document.ts';
import { mergeText } from '../../../src/engine/merge/merge.ts';

type Case = [name: string, base: string, ours: string, theirs: string, merged: string];

const note = (fields: string, body = 'Body.\n') => `---\n${fields}\n---\n${body}`;

// biome-ignore format: one case a line
const frontmatter: Case[] = [
  ['different fields both change', 'a: 1\nb: 1', 'a: 2\nb: 1', 'a: 1\nb: 3', 'a: 2\nb: 3'],
  ['new fields are both added', 'a: 1', 'a: 1\nb: 2', 'a: 1\nc: 3', 'a: 1\nb: 2\nc: 3'],
  ['a field that both added appears once', 'a: 1', 'x: 1\na: 1', 'a: 1\nx: 1', 'x: 1\na: 1'],
  ['a removed field goes', 'a: 1\nb: 1', 'a: 2\nb: 1', 'a: 1', 'a: 2'],
  ['maps merge by key', 'm:\n  a: 1\n  b: 1', 'm:\n  a: 2\n  b: 1', 'm:\n  a: 1\n  b: 3', 'm:\n  a: 2\n  b: 3'],
  ['a map that both added is one map', 'k: 1', 'k: 1\nm:\n  a: 1', 'm:\n  b: 2\nk: 1', 'k: 1\nm:\n  a: 1\n  b: 2'],
  ['lists of names merge as sets', 'tags: [a, b]', 'tags: [a, b, c]', 'tags: [b, d, c]', 'tags: [b, d, c]'],
  ['block lists merge as sets', 'tags:\n  - a', 'tags:\n  - a\n  - b', 'tags:\n  - a\n  - c', 'tags:\n  - a\n  - b\n  - c'],
  ['a new order of names is kept', 'brains: [a, b]', 'brains: [a, b, c]', 'brains: [b, a]', 'brains: [b, a, c]'],
  ['tools written with commas merge as sets', 'tools: Read, Edit', 'tools: Read, Edit, Grep', 'tools: Read', 'tools: Read, Grep'],
  ['comment edits of both sides land', '# one\na: 1 # x\nb: 1', '# uno\na: 2 # x\nb: 1', '# one\na: 1 # y\nb: 1 # z', '# uno\na: 2 # y\nb: 1 # z'],
  ['a comment on a list that both changed lands', 'tags: [a]', 'tags: [a, b]', 'tags: [a, c] # why', 'tags: [a, b, c] # why'],
  ['a reordered field takes its new value', 'a: 1\nb: 1\nc: 1', 'b: 1\nc: 1\na: 1', 'a: 2\nb: 1\nc: 1', 'b: 1\nc: 1\na: 2'],
];

// biome-ignore format: one case a line
const json: Case[] = [
  ['different keys both change', '{"a": 1, "b": 1}\n', '{"a": 2, "b": 1}\n', '{"a": 1, "b": 3}\n', '{"a": 2, "b": 3}\n'],
  ['new keys get their commas', '{\n  "a": 1\n}\n', '{\n  "a": 1,\n  "b": 2\n}\n', '{\n  "a": 1,\n  "c": 3\n}\n', '{\n  "a": 1,\n  "b": 2,\n  "c": 3\n}\n'],
  ['removed keys leave no comma', '{\n  "a": 1,\n  "b": 2,\n  "c": 3\n}', '{\n  "a": 1,\n  "c": 3\n}', '{\n  "a": 1,\n  "b": 2\n}', '{\n  "a": 1\n}'],
  ['a file that both made has the keys of both', '', '{"a": 1}\n', '{"b": 2}\n', '{"a": 1, "b": 2}\n'],
  ['a file that is a list merges too', '["a"]\n', '["a", "b"]\n', '["a", "c"]\n', '["a", "b", "c"]\n'],
  ['comments survive', '{\n  // x\n  "a": 1\n}\n', '{\n  // x\n  "a": 2\n}\n', '{\n  // y\n  "a": 1\n}\n', '{\n  // y\n  "a": 2\n}\n'],
  ['a side that cannot be read merges as text', '{"a": 1, "b": 1}\n', '{"a": 2, "b": 1}\n', '{"a": 1, "b": 3\n', '{"a": 2, "b": 3\n'],
];

describe('merging frontmatter', () => {
  it.each(frontmatter)('%s', (_, base, ours, theirs, merged) => {
    expect(mergeText('a.md', note(base), note(ours), note(theirs))).toEqual({
      text: note(merged),
      overlaps: [],
    });
  });

  it('a value that both changed stays ours, whole, and the rest merges', () => {
    const merged = mergeText(
      'a.md',
      note('title: red car\nm:\n  importance: 1', 'one two\n'),
      note('title: blue car\nm:\n  importance: 2', 'uno two\n'),
      note('title: red bus\nm:\n  importance: 3\nnew: yes', 'eins two\nmore\n'),
    );
    expect(merged).toEqual({
      text: note('title: blue car\nm:\n  importance: 2\nnew: yes', 'uno two\nmore\n'),
      overlaps: [
        { line: 2, field: 'title', ours: 'blue car', theirs: 'red bus' },
        { line: 4, field: 'm.importance', ours: '2', theirs: '3' },
        { line: 7, ours: 'uno two', theirs: 'eins two' },
      ],
    });
  });

  it('a comment that both changed is an overlap', () => {
    expect(mergeText('a.md', note('a: 1 # x'), note('a: 1 # y'), note('a: 1 # z'))).toEqual({
      text: note('a: 1 # y'),
      overlaps: [{ line: 2, ours: '# y', theirs: '# z' }],
    });
  });

  it('a new comment on a field that the other side removed is kept or shown', () => {
    const { text, overlaps } = mergeText('a.md', note('a: 1\nb: 1'), note('a: 1'), note('a: 1\nb: 2 # why'));
    expect(text + JSON.stringify(overlaps)).toContain('# why');
    expect(readDocument(text, 'markdown').fields).toEqual({ a: 1 });
  });

  it('frontmatter that both sides added is one block', () => {
    expect(mergeText('a.md', 'Body.\n', note('a: 1'), note('b: 2')).text).toBe(note('a: 1\nb: 2'));
  });

  it('the byte order mark and line ends survive', () => {
    const windows = (fields: string) => `\uFEFF${note(fields, 'Body.').replaceAll('\n', '\r\n')}`;
    const { text } = mergeText(
      'a.md',
      windows('t:\n  - a'),
      windows('t:\n  - a\n  - b'),
      windows('t:\n  - c'),
    );
    expect(text).toBe(windows('t:\n  - b\n  - c'));
  });
});

describe('merging JSON', () => {
  it.each(json)('%s', (_, base, ours, theirs, text) => {
    expect(mergeText('a.json', base, ours, theirs)).toEqual({ text, overlaps: [] });
  });

  it('a command line is not a set', () => {
    const { text, overlaps } = mergeText(
      'a.json',
      '{"a":["-n","1"]}',
      '{"a":["-n","2"]}',
      '{"a":["-n","3"]}',
    );
    expect(text).toBe('{"a":["-n","2"]}');
    expect(overlaps).toEqual([{ line: 1, field: 'a', ours: '["-n","2"]', theirs: '["-n","3"]' }]);
  });
});

describe('merging JSON lines', () => {
  it.each<Case>([
    ['appended records are all kept', '1\n', '1\n2\n', '1\n3\n', '1\n2\n3\n'],
    ['a record that both appended counts once', '1\n', '1\n2\n3\n', '1\n4\n2\n', '1\n4\n2\n3\n'],
    ['a record that both changed is kept both ways', '[1, 1]\n', '[2, 1]\n', '[1, 3]\n', '[2, 1]\n[1, 3]\n'],
    ['a removed record goes', '1\n2\n', '1\n2\n3\n', '2\n', '2\n3\n'],
    ['a record may repeat', '1\n', '1\n1\n', '1\n2\n', '1\n1\n2\n'],
    ['records without a last line end stay apart', '', '1', '12', '1\n12'],
  ])('%s', (_, base, ours, theirs, text) => {
    expect(mergeText('a.jsonl', base, ours, theirs)).toEqual({ text, overlaps: [] });
  });
});

describe('any two readable versions', () => {
  const key = fc.constantFrom('aa', 'bb', 'cc', 'dd');
  const scalar = fc.constantFrom<unknown>(1, 2, true, null, 'red car', 'red bus', 'x: y', 'two\nlines');
  const value = fc.oneof(scalar, fc.uniqueArray(key), fc.dictionary(key, scalar, { noNullPrototype: true }));
  const fields = fc.dictionary(key, value, { noNullPrototype: true });
  const changes = fc.dictionary(key, fc.option(value, { nil: undefined }), { maxKeys: 2 });

  it.each([
    ['a.md', 'markdown', (all: object) => `---\n${stringify({ name: 'n', ...all })}---\nBody.\n`],
    ['a.json', 'json', (all: object) => `${JSON.stringify(all, null, 2)}\n`],
  ] as const)('of %s merge into a readable one, with each one-sided change', (path, format, write) => {
    const property = fc.property(fields, changes, changes, (base, a, b) => {
      const { text, overlaps } = mergeText(
        path,
        write(base),
        write({ ...base, ...a }),
        write({ ...b, ...base, ...b }),
      );
      const merged = readDocument(text, format);
      expect(merged.problems).toEqual([]);
      if (format === 'json') expect(JSON.parse(text)).toEqual(merged.fields);
      for (const [name, wanted] of Object.entries({ ...base, ...a, ...b })) {
        if (!(name in a && name in b)) expect(merged.fields[name]).toEqual(wanted);
      }
      for (const { field = '' } of overlaps)
        expect([a, b].every((side) => field.slice(0, 2) in side)).toBe(true);
    });
    fc.assert(property, { seed: 7, numRuns: 500 });
  });
});
