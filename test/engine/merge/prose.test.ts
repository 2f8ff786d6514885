import { describe, expect, it } from 'vitest';
import { mergeText } from '../../../src/engine/merge/merge.ts';

type Case = [name: string, base: string, ours: string, theirs: string, merged: string];

// biome-ignore format: one case a line
const inAnyOrder: Case[] = [
  ['edits to neighbouring words both land', 'see you on Tuesday\n', 'see you by Tuesday\n', 'see you on Sunday\n', 'see you by Sunday\n'],
  ['a word between two changed words can change too', 'a b c\n', 'x b z\n', 'a y c\n', 'x y z\n'],
  ['the same correction counts once', 'feed cat now\n', 'feed the cat now\n', 'feed the cat today\n', 'feed the cat today\n'],
  ['the same correction counts once beside another', 'teh cat sat\n', 'the cat sat\n', 'the dog sat\n', 'the dog sat\n'],
  ['a word and the punctuation after it are apart', 'On Tuesday.\n', 'On Sunday.\n', 'On Tuesday!\n', 'On Sunday!\n'],
  ['two deleted neighbours leave no stray space', 'a b c\n', 'a c\n', 'a b\n', 'a\n'],
  ['deletions that share words add up', 'a b c d e\n', 'a d e\n', 'a b e\n', 'a e\n'],
  ['a word put before a deleted last word stays', 'a b c\n', 'a b x c\n', 'a b\n', 'a b x\n'],
  ['a clause put after a deleted word stays', 'a b c d\n', 'a b c, x d\n', 'a b d\n', 'a b, x d\n'],
  ['an insertion that is the other plus more counts once', 'a\n', 'a\nA\n', 'a\nA\nB\n', 'a\nA\nB\n'],
  ['words that are the other side’s plus more count once', 'a z\n', 'a b z\n', 'a b c z\n', 'a b c z\n'],
  ['an unfinished line that was typed on counts once', 'a\n', 'a\nhello', 'a\nhello you', 'a\nhello you'],
  ['a line added by both next to a rewritten one counts once', 'old\n', 'new\nA\n', 'old\nA\nB\n', 'new\nA\nB\n'],
  ['words added to a line stay on it when a line follows', '- a\n', '- a x\n', '- a\n- b\n', '- a x\n- b\n'],
  ['words put before a line stay on it when a line precedes', 'a\n', 'x a\n', 'b\na\n', 'b\nx a\n'],
  ['an edit stays on its line when a similar one is added', '- buy milk\n', '- do buy eggs\n- buy milk today\n', '- get milk\n', '- do buy eggs\n- get milk today\n'],
  ['lines on either side of a blank one keep their places', 'a\n\nb\n', 'a\n\nx\nb\n', 'a\ny\n\nb\n', 'a\ny\n\nx\nb\n'],
  ['a paragraph wrapped anew takes a changed word', 'a b c\nd e f\n', 'a b\nc d\ne f\n', 'a b X\nd e f\n', 'a b\nX d\ne f\n'],
  ['joined list items take a word added to the first', '- a.\n- b.\n', '- a x.\n- b.\n', '- a b.\n- c d.\n', '- a x b.\n- c d.\n'],
  ['a moved line and an edit elsewhere both land', 'a\nb\nc\nd\n', 'b\nc\nd\na\n', 'a\nb\nc x\nd\n', 'b\nc x\nd\na\n'],
  ['the same move counts once', 'a\nb\nc\nd\n', 'b\nc\nd\na\n', 'b\nc x\nd\na\n', 'b\nc x\nd\na\n'],
  ['Chinese merges by word', '我们明天去北京开会\n', '我们今天去北京开会\n', '我们明天去上海开会\n', '我们今天去上海开会\n'],
  ['Russian merges by word', 'купить молоко завтра\n', 'купить хлеб завтра\n', 'купить молоко сегодня\n', 'купить хлеб сегодня\n'],
  ['emoji stay whole', '👩‍👩‍👧 🇫🇷\n', '👩‍👩‍👦 🇫🇷\n', '👩‍👩‍👧 🇫🇮\n', '👩‍👩‍👦 🇫🇮\n'],
  ['converted line ends overlap with nothing', 'a\nb\n', '\uFEFFa\r\nb\r\n', 'x\nc\n', '\uFEFFx\r\nc\r\n'],
  ['line ends made uniform overlap with nothing', 'a\r\nb\n', 'a\nb\n', 'x y\r\n', 'x y\n'],
  ['mixed line ends survive', 'a\r\nb\nc\r\n', 'x\r\nb\nc\r\n', 'a\r\nb y\nc\r\n', 'x\r\nb y\nc\r\n'],
  ['a missing last line end survives', '\uFEFFa\r\nb', '\uFEFFx\r\nb', '\uFEFFa\r\ny', '\uFEFFx\r\ny'],
  ['an added last line end survives', 'a b', 'a b\n', 'a c', 'a c\n'],
];

// biome-ignore format: one case a line
const oursFirst: Case[] = [
  ['words inserted at one place are both kept', 'a z\n', 'a x z\n', 'a y z\n', 'a x y z\n'],
  ['words inserted into brackets get a space', '()\n', '(x)\n', '(y)\n', '(x y)\n'],
  ['clauses that start alike stay whole', 'tea\n', 'tea and milk\n', 'tea and eggs\n', 'tea and milk and eggs\n'],
  ['a sentence that both added counts once', 'A.\n', 'A. We all agree. B.\n', 'A. We all agree. C.\n', 'A. We all agree. B. C.\n'],
  ['appended lines stay whole', '- a\n', '- a\n- buy milk\n', '- a\n- buy eggs\n', '- a\n- buy milk\n- buy eggs\n'],
  ['lines appended to an unended one stay whole', 'a', 'a\nx', 'a\ny', 'a\nx\ny'],
  ['lines typed on one blank line stay whole', 'a\n\nb\n', 'a\nx\nb\n', 'a\ny\nb\n', 'a\nx\ny\nb\n'],
  ['a line that both appended counts once', '', 'A\nB\n', 'A\nC\n', 'A\nB\nC\n'],
  ['lines that both appended in another order count once', '', 'A\nB\n', 'B\nA\n', 'A\nB\n'],
  ['appended paragraphs stay apart', 'a\n', 'a\n\nx\n', 'a\n\ny\n', 'a\n\nx\n\ny\n'],
  ['messages with the same words stay whole', '', '## ann\n\nok\n\n', '## bob\n\nok\n\n', '## ann\n\nok\n\n## bob\n\nok\n\n'],
  ['messages with the same heading stay whole', '', '## ann\n\nhi\n\n', '## ann\n\nbye\n\n', '## ann\n\nhi\n\n## ann\n\nbye\n\n'],
  ['code blocks stay whole', '', '```js\nx\n```\n', '```js\ny\n```\n', '```js\nx\n```\n```js\ny\n```\n'],
  ['functions keep their closing braces', '', 'a {\n  x\n}\n', 'b {\n  x\n}\n', 'a {\n  x\n}\nb {\n  x\n}\n'],
  ['a list that both started is one list', '', '# T\n\n## Shop\n- a\n- b\n', '# T\n\n## Shop\n- a\n- c\n', '# T\n\n## Shop\n- a\n- b\n- c\n'],
];

// biome-ignore format: one case a line
const undoing: [name: string, before: string, after: string, today: string, undone: string][] = [
  ['words added at the end of its line', 'a\nz\n', 'a\nbuy milk\nz\n', 'a\nbuy milk and eggs\nz\n', 'a\nand eggs\nz\n'],
  ['words added at the start of its line', 'a\nz\n', 'a\nbuy milk\nz\n', 'a\nplease buy milk\nz\n', 'a\nplease\nz\n'],
  ['words added at both ends of its line', 'a\nz\n', 'a\nbuy milk\nz\n', 'a\ndo buy milk now\nz\n', 'a\ndo now\nz\n'],
  ['words added after its bullet', '- a\n', '- a\n- buy milk\n', '- a\n- Ann: buy milk\n', '- a\n- Ann:\n'],
  ['words added before its full stop', 'a\n', 'a\nBuy milk.\n', 'a\nBuy milk and eggs.\n', 'a\nand eggs.\n'],
  ['a clause added to its line', 'a\n', 'a\nbuy milk\n', 'a\nbuy milk, then rest\n', 'a\nthen rest\n'],
  ['words added to its line in a CRLF file', 'a\r\nz\r\n', 'a\r\nb\r\nz\r\n', 'a\r\nb c\r\nz\r\n', 'a\r\nc\r\nz\r\n'],
  ['words added to its unended last line', 'a', 'a\nb', 'a\nb c', 'a\nc'],
  ['lines added right before and after its lines', '- a\n', '- a\n- b\n- c\n', '- a\n- x\n- b\n- c\n- y\n', '- a\n- x\n- y\n'],
  ['a line added to its paragraph', 'a\n\nz\n', 'a\n\nb\n\nz\n', 'a\n\nb\nx\n\nz\n', 'a\n\nx\n\nz\n'],
  ['another word changed on the same line', 'on Monday at 5\n', 'on Friday at 5\n', 'on Friday at 6\n', 'on Monday at 6\n'],
  ['a line appended to the file that it made', '', '# T\n\nb\n', '# T\n\nb\nx\n', 'x\n'],
  ['words appended to the file that it made', '', 'b c', 'b c x', 'x'],
  ['a line appended to a file that it made with fields', '', '---\nk: 1\n---\nb\n', '---\nk: 1\n---\nb\nx\n', 'x\n'],
  ['the rest, when one of its lines is already deleted', 'a\n', 'a\nb\nc\n', 'a\nc\n', 'a\n'],
];

// biome-ignore format: one case a line
const overlapping: [...Case, line: number, ourPassage: string, theirPassage: string][] = [
  ['one word changed in two ways', 'a\non Monday at 5\n', 'a\non Tuesday at 5\n', 'b\non Sunday at 6\n', 'b\non Tuesday at 6\n', 2, 'on Tuesday at 5', 'on Sunday at 6'],
  ['two parts of one time', 'at 10:30\n', 'at 11:30\n', 'at 10:45\n', 'at 11:30\n', 1, 'at 11:30', 'at 10:45'],
  ['an edit in a line that they deleted', 'a\nb c\n', 'a\nb x\n', 'n\na\n', 'n\na\nb x\n', 3, 'b x', ''],
  ['an edit in a line that we deleted', 'a\nb c\nd\n', 'a\nd\n', 'a\nb x\nd\n', 'a\nd\n', 2, '', 'b x'],
  ['an insertion among deleted words', 'a b c d\n', 'a b x c d\n', 'a d\n', 'a b x c d\n', 1, 'a b x c d', 'a d'],
  ['an insertion among replaced words', 'a b c d\n', 'a y z d\n', 'a b x c d\n', 'a y z d\n', 1, 'a y z d', 'a b x c d'],
  ['a ticked box on a deleted line', '- [ ] a\nb\n', '- [x] a\nb\n', 'b\n', '- [x] a\nb\n', 1, '- [x] a', ''],
  ['one line indented in two ways', 'a\n  b\n', 'a\n\tb\n', 'a\nb\n', 'a\n\tb\n', 2, '\tb', 'b'],
];

describe('merging prose', () => {
  it.each(inAnyOrder)('%s', (_, base, ours, theirs, text) => {
    expect(mergeText('a.md', base, ours, theirs)).toEqual({ text, overlaps: [] });
    expect(mergeText('a.txt', base, theirs, ours)).toEqual({ text, overlaps: [] });
  });

  it.each(oursFirst)('%s', (_, base, ours, theirs, text) => {
    expect(mergeText('a.md', base, ours, theirs)).toEqual({ text, overlaps: [] });
  });

  it.each(undoing)('undoing a turn keeps %s', (_, before, after, today, text) => {
    expect(mergeText('a.md', after, today, before)).toEqual({ text, overlaps: [] });
    expect(mergeText('a.md', after, before, today)).toEqual({ text, overlaps: [] });
  });

  it.each(overlapping)(
    'ours stays and both sides are shown for %s',
    (_, base, a, b, text, line, ours, theirs) => {
      expect(mergeText('a.md', base, a, b)).toEqual({ text, overlaps: [{ line, ours, theirs }] });
    },
  );

  it.each([
    ['edited', 'a x\nb\nc\nd\ne\n'],
    ['deleted', 'b\nc\nd\ne\n'],
    ['moved elsewhere', 'b\nc\na\nd\ne\n'],
  ])('a line that one side moved and the other %s overlaps, and is not doubled', (_, other) => {
    const [base, moved] = ['a\nb\nc\nd\ne\n', 'b\nc\nd\ne\na\n'];
    for (const [ours, theirs] of [[other, moved] as const, [moved, other] as const]) {
      const { text, overlaps } = mergeText('a.md', base, ours, theirs);
      expect(text).toBe(ours);
      expect(overlaps).not.toEqual([]);
    }
  });
});

describe('merging large files', () => {
  const words = (count: number, prefix: string, perLine: number) =>
    Array.from({ length: count }, (_, i) => `${prefix}${i}${i % perLine === perLine - 1 ? '\n' : ' '}`).join(
      '',
    );

  it.each([
    ['many lines', 10],
    ['one line', Infinity],
  ])('distant and neighbouring edits land in a megabyte of %s', (_, perLine) => {
    const base = words(150_000, 'w', perLine);
    const ours = (text: string) => text.replace('w11 ', 'A ').replace('w140001 ', 'B ');
    const theirs = (text: string) => text.replace('w12 ', 'C ').replace('w70001 ', 'D ');
    const { text, overlaps } = mergeText('a.md', base, ours(base), theirs(base));
    expect(overlaps).toEqual([]);
    expect(text === ours(theirs(base))).toBe(true);
  });

  it('a word replaced on each of thousands of lines leaves room for another edit', () => {
    const base = Array.from({ length: 5000 }, (_, i) => `item ${i} is open\n`).join('');
    const ours = base.replaceAll('open', 'done');
    const { text, overlaps } = mergeText('a.md', base, ours, base.replace('item 77 ', 'task 77 '));
    expect(overlaps).toEqual([]);
    expect(text === ours.replace('item 77 ', 'task 77 ')).toBe(true);
  });

  it('a file that both sides rewrote keeps ours and shows all of theirs', () => {
    const [ours, theirs] = [words(150_000, 'a', 10), words(150_000, 'b', 10)];
    const { text, overlaps } = mergeText('a.md', words(150_000, 'w', 10), ours, theirs);
    expect(text === ours).toBe(true);
    expect(overlaps.map((overlap) => `${overlap.theirs}\n`).join('') === theirs).toBe(true);
  });
});
