import { expect, test } from 'vitest';
import { bytesOf } from '../../../src/engine/files/content.ts';
import { readItem } from '../../../src/engine/views/read-item.ts';
import { matcherOf } from '../../../src/team/watches/globs.ts';
import { secondsIn } from '../../../src/team/watches/interval.ts';
import { bounded } from '../../../src/team/watches/news.ts';
import { type Watch, watches } from '../../../src/team/watches/watch.ts';

const read = (fields: string) =>
  readItem(watches, 'watches/a.md', bytesOf(`---\nagent: cook\n${fields}\n---\nLook.\n`));

test.each([
  ['90s', 90],
  ['5 Minutes', 300],
  ['1h30m', 5400],
  ['1.5 hours', 5400],
  ['hour', 3600],
  ['daily', 86_400],
  ['5', Number.NaN],
  ['-5m', Number.NaN],
  ['500ms', Number.NaN],
  ['2 months', Number.NaN],
])('the interval "%s" is %d seconds', (text, seconds) => expect(secondsIn(text)).toBe(seconds));

test.each([
  ['*.md', 'a.md', 'notes/a.md'],
  ['**/*.md', 'notes/a.md', 'a.txt'],
  ['notes', 'Notes/deep/a.md', 'notes-2/a.md'],
  ['./notes/', 'notes/a.md', 'a.md'],
  ['notes\\*.md', 'notes/a.md', 'notes/deep/a.md'],
  ['notes/*.{md,txt}, plans/**', 'notes/a.txt', 'notes/a.png'],
  ['\n  - notes/**\n  - "!notes/drafts"', 'notes/a.md', 'notes/drafts/a.md'],
  ['Taxes (2026)/*.pdf', 'Taxes (2026)/a.pdf', 'Taxes/a.pdf'],
  ['заметки/**', 'Заметки/а.md', 'notes/a.md'],
])('"files: %s" matches %s, and not %s', (globs, match, other) => {
  const { item, problems } = read(`files: ${globs}`);
  expect(problems.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect([match, other].map(matcherOf((item as Watch).files ?? []))).toEqual([true, false]);
});

test.each([
  ['once: true', 'has no condition'],
  ['webhook: no', 'has no condition'],
  ['files: a\nwebhook: yes', 'both files and webhook'],
  ['url: example.com', 'whole http or https address'],
  ['url: file:///etc/hosts', 'whole http or https address'],
  ['url: https://example.com\nevery: 5', 'a number and a unit'],
  ['url: https://example.com\nevery: 1s', 'at least 10s'],
  ['files: ../elsewhere/**', 'start from the data folder'],
  ['files: notes, ~/Downloads', 'both in and outside'],
  ['files: "!notes"', 'only says what to leave out'],
  ['files: "*.pdf"\nfolder: ~/Downloads', 'only for a command'],
  ['command: make\nfolder: code', 'starts with / or ~'],
  ['command: make\nsandbox: maybe', 'true or false'],
])('%j is refused: %s', (fields, message) => {
  const { item, problems } = read(fields);
  expect(item).toBeUndefined();
  expect(problems[0]?.message).toContain(message);
});

test('a watch on the records is told that it will never fire', () => {
  expect(read('files: conversations/**').problems).toMatchObject([{ severity: 'warning', line: 3 }]);
});

test('a secret that straddles the cut is concealed whole', async () => {
  const text = await bounded(
    '0123456 hunter2hunter2 and more',
    async (it) => it.replace('hunter2hunter2', '#'),
    12,
  );
  expect(text).toBe('0123456 # an\n[The rest is left out.]');
});
