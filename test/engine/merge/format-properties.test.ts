import { isDeepStrictEqual as same } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readDocument } from '../../../src/engine/documents/document.ts';
import { mergeText } from '../../../src/engine/merge/merge.ts';
import { formatMessage, messagesIn } from '../../../src/team/conversations/transcript.ts';

const options = { seed: Number(process.env.SEED ?? 3), numRuns: Number(process.env.RUNS ?? 500) };

const KEYS = ['name', 'about', 'size', 'names'] as const;
const scalar = fc.constantFrom<unknown>(
  1,
  23,
  true,
  null,
  '',
  'a b',
  'a: b',
  '12:30',
  '# c',
  'x\ny\n',
  '好',
  '---',
);
const value = fc.oneof(
  scalar,
  fc.uniqueArray(fc.constantFrom('Read', 'Grep', 'Bash'), { maxLength: 3 }),
  fc.dictionary(fc.constantFrom('p', 'q'), scalar, { noNullPrototype: true }),
);
const fields = fc.dictionary(fc.constantFrom(...KEYS), value, { noNullPrototype: true });
const frame = fc.record({ mark: fc.constantFrom('', '\ufeff'), end: fc.constantFrom('\n', '\r\n') });

const WRITERS = {
  markdown: (data: object, plain: boolean) =>
    `---\n${Object.keys(data).length > 0 ? stringify(data, { indentSeq: plain }) : ''}---\nBody.\n`,
  json: (data: object, plain: boolean) => `${JSON.stringify(data, null, plain ? 2 : 0)}\n`,
};

test.each([
  ['markdown', 'a.md'],
  ['json', 'a.json'],
] as const)('two readable %s files merge into a readable one, field by field', (format, path) => {
  const side = fc.record({
    set: fields,
    drop: fc.subarray([...KEYS], { maxLength: 1 }),
    plain: fc.boolean(),
  });
  const property = fc.property(fields, side, side, frame, (start, a, b, { mark, end }) => {
    const write = (data: object, plain: boolean) => mark + WRITERS[format](data, plain).replaceAll('\n', end);
    const edited = ({ set, drop }: typeof a) =>
      Object.fromEntries(
        Object.entries({ ...start, ...set }).filter(([key]) => !drop.some((it) => it === key)),
      );
    const [ours, theirs] = [edited(a), edited(b)];
    const { text, overlaps } = mergeText(
      path,
      write(start, true),
      write(ours, a.plain),
      write(theirs, b.plain),
    );

    const merged = readDocument(text, format);
    expect(merged.problems).toEqual([]);
    expect(text.startsWith('\ufeff')).toBe(mark !== '');
    expect(text).not.toMatch(end === '\n' ? /\r/ : /(?<!\r)\n/);
    for (const key of KEYS) {
      const [was, mine, other] = [start, ours, theirs].map((data) => data[key]);
      if (same(mine, was)) expect(merged.fields[key]).toEqual(theirs[key]);
      else if (same(other, was) || same(other, mine)) expect(merged.fields[key]).toEqual(ours[key]);
      else if (typeof ours[key] !== 'object' || typeof theirs[key] !== 'object') {
        expect(merged.fields[key]).toEqual(ours[key]);
        expect(overlaps).not.toEqual([]);
      }
    }
  });
  fc.assert(property, options);
});

test('in a script without spaces, changes to different words both stay, and equal ones count once', () => {
  const pairs = [
    ['我们', '他们'],
    ['明天', '今年'],
    ['喜欢', '讨厌'],
    ['北京', '上海'],
    ['🙂', '🙃'],
    ['音乐', '电影'],
  ];
  const owners = fc.array(fc.constantFrom('', 'a', 'b', 'ab'), { minLength: 6, maxLength: 6 });
  const property = fc.property(owners, (changedBy) => {
    const version = (sides: RegExp) =>
      `${pairs.map((pair, at) => pair[sides.test(changedBy[at] ?? '') ? 1 : 0]).join('')}。\n`;
    expect(mergeText('a.md', version(/x/), version(/a/), version(/b/))).toEqual({
      text: version(/a|b/),
      overlaps: [],
    });
  });
  fc.assert(property, options);
});

test('messages that both sides append to a transcript stay whole, and are each there once', () => {
  const line = fc.constantFrom('Yes.', 'Yes, please.', '', '- eggs', '```');
  const texts = fc.array(fc.array(line, { maxLength: 3 }), { maxLength: 3 });
  const property = fc.property(texts, texts, texts, texts, (...groups) => {
    const [base = '', shared = '', a = '', b = ''] = groups.map((group, side) =>
      group
        .map((lines, n) =>
          formatMessage({ role: 'user', at: `${side}-${n}`, text: lines.join('\n') }, 'user', '10:00'),
        )
        .join(''),
    );
    const { text, overlaps } = mergeText('a.md', base, base + shared + a, base + shared + b);
    expect([...messagesIn(Buffer.from(text))]).toEqual([...messagesIn(Buffer.from(base + shared + a + b))]);
    expect(overlaps).toEqual([]);
  });
  fc.assert(property, options);
});
