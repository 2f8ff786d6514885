import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mergeText } from '../../../src/engine/merge/merge.ts';

const options = { seed: 7, numRuns: 2000 };

type Lines = string[][];

const KINDS = [
  'insert',
  'replace',
  'delete',
  'add-line',
  'drop-line',
  'rewrite',
  'blank',
  'split',
  'join',
] as const;
const edit = fc.record({ kind: fc.constantFrom(...KINDS), line: fc.nat(30), word: fc.nat(30) });
const edits = fc.array(edit, { maxLength: 5 });
const lineEdits = edits.map((all) => all.filter(({ kind }) => kind !== 'split' && kind !== 'join'));
const shape = fc.array(fc.nat(5), { maxLength: 7 });
const style = fc.record({
  bullet: fc.constantFrom('', '- '),
  stop: fc.constantFrom('', '.'),
  end: fc.constantFrom('\n', '\r\n'),
  ended: fc.boolean(),
});
type Edit = typeof edit extends fc.Arbitrary<infer T> ? T : never;
type Style = typeof style extends fc.Arbitrary<infer T> ? T : never;

function counter(prefix: string, modulo = Infinity): () => string {
  let count = 0;
  return () => `${prefix}${count++ % modulo}`;
}

const build = (lengths: number[], next: () => string): Lines =>
  lengths.map((length) => Array.from({ length }, next));

function apply(start: Lines, changes: Edit[], next: () => string): Lines {
  const lines = start.map((words) => [...words]);
  for (const { kind, line, word } of changes) {
    const at = line % (lines.length + 1);
    const words = lines[at];
    if (kind === 'add-line' || !words) lines.splice(at, 0, [next(), next()]);
    else if (kind === 'blank') lines.splice(at, 0, []);
    else if (kind === 'drop-line') lines.splice(at, 1);
    else if (kind === 'rewrite') lines[at] = [next(), next()];
    else if (kind === 'join') words.push(...lines.splice(at + 1, 1).flat());
    else if (kind === 'split') lines.splice(at + 1, 0, words.splice(word % (words.length + 1)));
    else
      words.splice(
        word % (words.length + 1),
        kind === 'insert' ? 0 : 1,
        ...(kind === 'delete' ? [] : [next()]),
      );
  }
  return lines;
}

function render(lines: Lines, { bullet, stop, end, ended }: Style): string {
  const text = lines.map((words) => (words.length > 0 ? bullet + words.join(' ') + stop : '')).join(end);
  return ended && lines.length > 0 ? text + end : text;
}

const wordsIn = (text: string): string[] => text.match(/\w+/g) ?? [];

describe('any two edited versions', () => {
  it('lose no typed word without an overlap, and double or glue none', () => {
    const property = fc.property(shape, edits, edits, style, (lengths, a, b, look) => {
      const start = build(lengths, counter('w'));
      const base = render(start, look);
      const ours = render(apply(start, a, counter('a')), look);
      const theirs = render(apply(start, b, counter('b')), look);
      const { text, overlaps } = mergeText('a.md', base, ours, theirs);

      const [result, old, ourWords, theirWords] = [
        wordsIn(text),
        wordsIn(base),
        wordsIn(ours),
        wordsIn(theirs),
      ];
      const shown = wordsIn(overlaps.map((overlap) => overlap.theirs).join(' '));
      const wanted = (mine: string[], other: string[]) =>
        mine.filter((w) => !old.includes(w) || other.includes(w));
      expect(result).toEqual([...new Set(result)]);
      expect([...ourWords, ...theirWords]).toEqual(expect.arrayContaining(result));
      expect(result).toEqual(expect.arrayContaining(wanted(ourWords, theirWords)));
      expect([...result, ...shown]).toEqual(expect.arrayContaining(wanted(theirWords, ourWords)));
      expect(result.filter((w) => ourWords.includes(w))).toEqual(ourWords.filter((w) => result.includes(w)));
      if (overlaps.length === 0) {
        expect(result.filter((w) => old.includes(w))).toEqual(
          wanted(ourWords, theirWords).filter((w) => old.includes(w)),
        );
      }
      if (base.includes('\r\n')) expect(text).not.toMatch(/\r(?!\n)|(?<!\r)\n/);
      for (const { line } of overlaps) expect(line).toBeLessThanOrEqual(text.split('\n').length + 1);
    });
    fc.assert(property, options);
  });

  it('lose and double no typed word in repetitive text', () => {
    const property = fc.property(shape, edits, edits, style, fc.nat(2), (lengths, a, b, look, variety) => {
      const start = build(lengths, counter('w', variety + 1));
      const ours = render(apply(start, a, counter('a')), look);
      const theirs = render(apply(start, b, counter('b')), look);
      const { text, overlaps } = mergeText('a.md', render(start, look), ours, theirs);

      const typed = (source: string) => wordsIn(source).filter((word) => !word.startsWith('w'));
      const shown = typed(overlaps.map((overlap) => overlap.theirs).join(' '));
      for (const word of wordsIn(text)) expect(word).toMatch(/^[wab]\d+$/);
      expect(typed(text)).toEqual([...new Set(typed(text))]);
      expect(typed(text)).toEqual(expect.arrayContaining(typed(ours)));
      expect([...typed(text), ...shown]).toEqual(expect.arrayContaining(typed(theirs)));
    });
    fc.assert(property, options);
  });

  it('count the edits that both made once', () => {
    const places = fc.array(fc.nat(30), { maxLength: 3 });
    const property = fc.property(shape, lineEdits, places, places, style, (lengths, shared, a, b, look) => {
      const start = build(lengths, counter('w'));
      const common = apply(start, shared, counter('s'));
      const withLines = (lines: number[], prefix: string) =>
        render(
          apply(
            common,
            lines.map((line) => ({ kind: 'add-line', line, word: 0 })),
            counter(prefix),
          ),
          look,
        );
      const result = wordsIn(
        mergeText('a.md', render(start, look), withLines(a, 'a'), withLines(b, 'b')).text,
      );
      expect(result).toEqual([...new Set(result)]);
    });
    fc.assert(property, options);
  });

  it('merge cleanly when they replace different words, or the same ones alike', () => {
    const owners = fc.array(fc.array(fc.constantFrom('w', 'a', 'b', 's'), { maxLength: 6 }), {
      maxLength: 6,
    });
    const property = fc.property(owners, style, (lines, look) => {
      const version = (sides: string) =>
        render(
          lines.map((words, i) => words.map((owner, j) => `${sides.includes(owner) ? owner : 'w'}${i}x${j}`)),
          look,
        );
      expect(mergeText('a.md', version(''), version('as'), version('bs'))).toEqual({
        text: version('abs'),
        overlaps: [],
      });
    });
    fc.assert(property, options);
  });
});
