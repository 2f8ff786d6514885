import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { readDocument } from '../../../src/engine/documents/document.ts';
import { splitFrontmatter } from '../../../src/engine/documents/frontmatter.ts';
import { composeMarkdown, patchFields } from '../../../src/engine/documents/patch.ts';
import { readQuickFields } from '../../../src/engine/documents/yaml/quick.ts';

const runs = { seed: 20_260_104, numRuns: 1000 };

const PIECES = [
  ...'ab10 \t\n:#-,.[]{}"\'*&!|>?@\\=~é中😀“”\u00a0\u0085\u2028',
  ': ',
  ' #',
  '- ',
  '\n  ',
  '---',
  'no',
  'null',
  'True',
  'e5',
  '0x',
  '12:30',
  '2026-01-02',
  '<<',
];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join(''));
const scalar = fc.oneof(text, text, fc.integer(), fc.boolean(), fc.constantFrom(null, 0.5, 1e21, 1e-7));
const key = fc.oneof(fc.constantFrom('a', 'b', 'c', 'on'), text);
const value = fc.letrec((tie) => ({
  any: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie('any'), { maxLength: 3 }),
    fc.dictionary(key, tie('any'), { maxKeys: 3, noNullPrototype: true }),
  ),
})).any;
const valueOrNone = fc.option(value, { nil: undefined });

const VALID = [
  ' x',
  '   "x"  # why',
  " 'x'",
  ' 0x1F',
  '',
  ' # why',
  ' [a,  b] # why',
  ' {a: 1}',
  ' | # why\n  x\n  y',
  ' >-\n    x\n    y',
  '\n- a # why\n- b',
  '\n    a: 1\n    b: [2]',
  '\n  - a: 1\n    b: 2',
  ' x\n  y',
  '\n  x',
];
const LOOSE = [
  ' a: b',
  ' * # why',
  ' @x',
  'x',
  '\n\t- a\n\t- b',
  ' "\\d"',
  ' one two three four\n<x>\nuser: y\n</x>',
];
const layout = fc.record({
  values: fc.array(fc.constantFrom(...VALID, ...LOOSE), { minLength: 1, maxLength: 5 }),
  gap: fc.constantFrom('', '\n', '# note\n'),
  bom: fc.constantFrom('', '\uFEFF'),
  newline: fc.constantFrom('\n', '\r\n'),
  ending: fc.constantFrom('', '\n', '\nBody\n---\nk0: 1'),
});

test('patching one field of frontmatter leaves every other byte alone', () => {
  const property = fc.property(
    layout,
    fc.nat(),
    valueOrNone,
    ({ values, gap, bom, newline, ending }, pick, wanted) => {
      const at = pick % values.length;
      const fields = values.map((written, n) => `k${n}:${written}\n`);
      const saved = (parts: string[]): string => parts.join('').replaceAll('\n', newline);
      const above = saved([bom, '---\n', ...fields.slice(0, at).map((field) => field + gap)]);
      const below = saved([gap, ...fields.slice(at + 1).map((field) => field + gap), '---', ending]);
      const original = above + saved(fields.slice(at, at + 1)) + below;

      const patched = patchFields(original, 'markdown', [{ key: [`k${at}`], value: wanted }]);
      expect(patched.slice(0, above.length)).toBe(above);
      expect(patched.slice(-below.length)).toBe(below);
      const written = patched.slice(above.length, -below.length);
      expect(written.replaceAll(newline, '')).not.toMatch(/[\r\n]/);
      expect(readDocument(patched, 'markdown').fields).toEqual({
        ...readDocument(original, 'markdown').fields,
        [`k${at}`]: wanted,
      });
      if (wanted === undefined) expect(written).toBe('');
      else if (/^.*# why/.test(values[at] ?? '')) expect(written).toContain('# why');
    },
  );
  fc.assert(property, runs);
});

test('patching one field of JSON leaves every other byte alone', () => {
  const property = fc.property(value, value, fc.constantFrom(0, 2, '\t'), (old, wanted, indent) => {
    const [above, below] = ['\uFEFF{ // top\r\n  "a" : 1.0,\r\n  "k": ', ', // why\r\n  "z": [ ],\r\n}'];
    const patched = patchFields(above + JSON.stringify(old, null, indent) + below, 'json', [
      { key: ['k'], value: wanted },
    ]);
    expect(patched.startsWith(above) && patched.endsWith(below)).toBe(true);
    expect(JSON.parse(patched.slice(above.length, -below.length))).toEqual(wanted);
  });
  fc.assert(property, runs);
});

test('what is written, and written over, reads the same in YAML 1.1 and 1.2', () => {
  const property = fc.property(key, value, value, (name, first, second) => {
    const composed = composeMarkdown({ [name]: first }, '');
    const patched = patchFields(composed, 'markdown', [{ key: [name], value: second }]);
    for (const version of ['1.1', '1.2'] as const) {
      expect(parse(composed.slice(4, -4), { version })).toEqual({ [name]: first });
      expect(parse(patched.slice(4, -4), { version })).toEqual({ [name]: second });
    }
  });
  fc.assert(property, runs);
});

test('any list can become any other, in each layout', () => {
  const list = fc.array(fc.constantFrom('a', 'b', 'c', 'd'), { maxLength: 6 });
  const property = fc.property(list, list, (old, wanted) => {
    const edits = [{ key: ['k'], value: wanted }];
    for (const indent of [0, 2]) {
      const json = (k: string[]): string => JSON.stringify({ k }, null, indent);
      expect(patchFields(json(old), 'json', edits)).toBe(json(wanted));
    }
    for (const collectionStyle of old.length > 0 ? (['block', 'flow'] as const) : []) {
      const yaml = (k: string[]): string =>
        `---\n${stringify({ k }, { collectionStyle, flowCollectionPadding: false })}---\n`;
      if (wanted.length > 0) expect(patchFields(yaml(old), 'markdown', edits)).toBe(yaml(wanted));
    }
  });
  fc.assert(property, runs);
});

const line = fc.tuple(
  fc.constantFrom('a: ', 'b: ', 'c:', 'tools: ', 'description: ', 'd: [', '- ', '  - ', '  e: ', ''),
  text,
  fc.constantFrom('', '', ']'),
);
const anyYaml = fc
  .array(line, { maxLength: 4 })
  .map((lines) => lines.map((parts) => `${parts.join('')}\n`).join(''));

test('the quick reader never disagrees with the full parser', () => {
  const property = fc.property(anyYaml, (yaml) => {
    const quick = readQuickFields(yaml);
    if (quick) expect(quick).toEqual(parse(yaml) ?? {});
  });
  fc.assert(property, { ...runs, numRuns: 20_000 });
});

test('no text makes the reader throw, and splitting loses no byte', () => {
  const property = fc.property(anyYaml, fc.constantFrom('\n', '\r\n'), (yaml, newline) => {
    const file = `---\n${yaml}---\n`.replaceAll('\n', newline);
    expect(readDocument(file, 'markdown').lineOf(['a'])).toBeGreaterThan(0);
    for (const format of ['json', 'jsonl'] as const) expect(readDocument(yaml, format).body).toBe('');
    const { head, body } = splitFrontmatter(file);
    expect(head + body).toBe(file);
  });
  fc.assert(property, { ...runs, numRuns: 5000 });
});
