import { describe, expect, it } from 'vitest';
import { contentOf } from '../../../src/engine/files/content.ts';
import { inStyleOf } from '../../../src/engine/merge/line-ends.ts';
import { mergeContent, mergeText } from '../../../src/engine/merge/merge.ts';

const binary = (byte: number) => contentOf(Uint8Array.of(0xff, byte));

describe('merging bytes', () => {
  it('text merges inside the file', () => {
    const merged = mergeContent('a.txt', contentOf('a b'), contentOf('x b'), contentOf('a y'));
    expect(merged).toEqual({ content: contentOf('x y'), overlaps: [] });
  });

  it('a file that both sides made keeps the lines of both', () => {
    expect(mergeContent('a.txt', undefined, contentOf('a\n'), contentOf('b\n')).content).toEqual(
      contentOf('a\nb\n'),
    );
  });

  it('a binary file that one side changed is taken whole', () => {
    expect(mergeContent('a.png', binary(1), binary(1), binary(2))).toEqual({
      content: binary(2),
      overlaps: [],
    });
  });

  it('a binary file that both changed stays ours, with one overlap', () => {
    const { content, overlaps } = mergeContent('a.png', binary(1), binary(2), binary(3));
    expect(content).toEqual(binary(2));
    expect(overlaps).toHaveLength(1);
  });

  it('the executable bit merges apart from the bytes', () => {
    expect(mergeContent('run', contentOf('a'), contentOf('b'), contentOf('a', true)).content).toEqual(
      contentOf('b', true),
    );
    expect(mergeContent('run', contentOf('a', true), contentOf('a'), contentOf('b', true)).content).toEqual(
      contentOf('b'),
    );
  });
});

describe('giving text the style of a file', () => {
  it.each([
    ['it gets the byte order mark and CRLF', '\uFEFFa\r\n', 'x\ny\r\n', '\uFEFFx\r\ny\r\n'],
    ['it loses them too', 'a\n', '\uFEFFx\r\n', 'x\n'],
    ['most lines decide', 'a\nb\r\nc\n', 'x\n', 'x\n'],
    ['a file of one unended line has no say', 'a', 'x\r\n', 'x\r\n'],
  ])('%s', (_, model, text, styled) => {
    expect(inStyleOf(model, text)).toBe(styled);
  });
});

it('words that both sides added count once, also where one side changed the word before them', () => {
  const sides = ['tea with milk\n', 'tea with no milk\n', 'tea has no milk\n'] as const;
  expect(mergeText('a.md', sides[0], sides[1], sides[2])).toEqual({ text: sides[2], overlaps: [] });
  expect(mergeText('a.md', sides[0], sides[2], sides[1])).toEqual({ text: sides[2], overlaps: [] });
});

it.each(['milk\neggs\ntea\nrice\n', 'tea\nrice\nmilk\neggs\n'])(
  'lines that both sides added count once, also where one deleted as many beside them: %j',
  (longer) => {
    const [base, text] = ['milk\neggs\n', 'tea\nrice\n'];
    expect(mergeText('a.md', base, text, longer)).toEqual({ text, overlaps: [] });
    expect(mergeText('a.md', base, longer, text)).toEqual({ text, overlaps: [] });
  },
);
