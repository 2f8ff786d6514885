import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type TextEdit, textEdits } from '../../../src/engine/merge/edits.ts';

const applied = (text: string, edits: TextEdit[]): string =>
  edits.reduceRight(
    (rest, { at, remove, insert }) => rest.slice(0, at) + insert + rest.slice(at + remove),
    text,
  );

describe('text edits', () => {
  it('are none for equal texts, and one character for one character', () => {
    expect(textEdits('same', 'same')).toEqual([]);
    expect(textEdits('a cat', 'a cart')).toEqual([{ at: 4, remove: 0, insert: 'r' }]);
  });

  it.each([
    ['varied text', Array.from({ length: 20_000 }, (_, i) => `word ${i}\n`).join('')],
    ['one repeated line', 'the same line, again and again\n'.repeat(5000)],
    ['one repeated letter', 'x'.repeat(100_000)],
  ])('do not resend what lies between distant changes in %s', (_, before) => {
    const after = `${before.slice(0, 10)}!${before.slice(10, 90_000)}?${before.slice(90_001)}`;
    const edits = textEdits(before, after);
    expect(applied(before, edits) === after).toBe(true);
    expect(edits.map((edit) => edit.insert).join('').length).toBeLessThan(8);
  });

  it('ascend, give the new text and never split a surrogate pair', () => {
    const text = fc.string({
      unit: fc.constantFrom('a', ' ', '😀', '😁', '🈀', '\n'),
      maxLength: 40,
      size: 'max',
    });
    const pieces = fc.array(fc.tuple(text, text, text), { maxLength: 5 });
    const property = fc.property(pieces, (parts) => {
      const before = parts.map(([kept, old]) => kept + old).join('');
      const after = parts.map(([kept, , fresh]) => kept + fresh).join('');
      const edits = textEdits(before, after);
      expect(applied(before, edits)).toBe(after);
      let end = -1;
      for (const { at, remove, insert } of edits) {
        expect(at).toBeGreaterThan(end);
        end = at + remove;
        for (const part of [before.slice(0, at), before.slice(end), insert])
          expect(part).not.toMatch(/\p{Cs}/u);
      }
    });
    fc.assert(property, { seed: 7, numRuns: 2000 });
  });
});
