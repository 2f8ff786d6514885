import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDiff, writeDiff } from '../../../src/engine/changes/note-diff.ts';
import { fillIn } from '../../../src/engine/merge/excerpts.ts';
import { mergeText } from '../../../src/engine/merge/merge.ts';

const options = { seed: 11, numRuns: 2000 };

const excerptsOf = (before: string, after: string) => readDiff(writeDiff(before, after) ?? '') ?? [];

test('a diff and the text that it was taken from give the exact other text', () => {
  const pieces = ['a', 'b ', '\n', '\n', '\n', '\r\n', '\r', '```', '@@', '\\', '+', '-', '🙂', '\u2028'];
  const text = fc
    .tuple(fc.constantFrom('', '\ufeff'), fc.array(fc.constantFrom(...pieces), { size: 'medium' }))
    .map(([mark, rest]) => mark + rest.join(''));
  const property = fc.property(text, text, text, text, (start, a, b, end) => {
    const [before, after] = [start + a + end, start + b + end];
    expect(fillIn(before, excerptsOf(before, after))).toEqual({ before, after });
  });
  fc.assert(property, options);
});

test('a diff alone merges into an edited text as it would from the whole earlier one, or is refused', () => {
  const edit = fc.tuple(fc.constantFrom('word', 'add', 'drop'), fc.nat(29), fc.nat(3));
  const edits = fc.array(edit, { minLength: 1, maxLength: 4 });
  const start = Array.from({ length: 30 }, (_, n) => (n % 5 === 4 ? [] : ['the', `a${n}`, `b${n}`, `c${n}`]));
  const textOf = (changes: [string, number, number][], prefix: string) => {
    const lines = structuredClone(start);
    for (const [n, [kind, line, word]] of changes.entries()) {
      if (kind === 'word') lines[line]?.splice(word, 1, `${prefix}${n}`);
      else lines.splice(line, kind === 'drop' ? 1 : 0, ...(kind === 'add' ? [['new', `${prefix}${n}`]] : []));
    }
    return lines.map((words) => `${words.join(' ')}\n`).join('');
  };
  const wordsIn = (text: string) => text.split(/\s+/).filter(Boolean).sort();
  let [possible, restored] = [0, 0];
  const property = fc.property(edits, edits, (setAside, later) => {
    const [kept, other, today] = [textOf([], ''), textOf(setAside, 'x'), textOf(later, 'y')];
    const whole = fillIn(today, excerptsOf(kept, other));
    const merged = whole && mergeText('a.md', whole.before, today, whole.after);
    const exact = mergeText('a.md', kept, today, other);
    if (exact.overlaps.length === 0) possible++;
    if (!merged || merged.overlaps.length > 0) return;
    const typed = [...wordsIn(today), ...wordsIn(other)].filter((word) => /^[xy]/.test(word));
    expect(wordsIn(merged.text).filter((word) => /^[xy]/.test(word))).toEqual(typed.sort());
    if (exact.overlaps.length > 0) return;
    expect(wordsIn(merged.text)).toEqual(wordsIn(exact.text));
    restored++;
  });
  fc.assert(property, options);
  expect(restored / possible).toBeGreaterThan(0.97);
});
