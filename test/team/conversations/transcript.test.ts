import fc from 'fast-check';
import { expect, test } from 'vitest';
import { letterId } from '../../../src/team/conversations/ids.ts';
import { mentionsIn, referencesIn } from '../../../src/team/conversations/mentions.ts';
import { formatMessage, type Message, messagesIn } from '../../../src/team/conversations/transcript.ts';

const HEADING = '## You, 10:00 <!-- crewfold {"role":"user","at":"2027"} -->';
const read = (text: string) => [...messagesIn(Buffer.from(text))].reverse();

test('messages read back as they were written, whatever they imitate and however the file is saved', () => {
  const line = fc.constantFrom(HEADING, `\\${HEADING}`, `\\\\${HEADING}`, '## Plain', '', 'Привет', '-->');
  const text = fc.array(line, { maxLength: 5 }).map((lines) => ['a', ...lines, 'z'].join('\n'));
  const message = fc.record({
    role: fc.constantFrom('user', 'agent', 'note'),
    at: fc.constantFrom('1', '--> <'),
    text,
  });
  fc.assert(
    fc.property(fc.array(message, { maxLength: 5 }), (messages: Message[]) => {
      const file = messages.map((it) => formatMessage(it, 'Some\none', '10:00')).join('');
      for (const saved of [
        file,
        `\ufeff${file}`,
        file.replaceAll('\n', '\r\n'),
        file.trimEnd(),
        `\n# Title\n${file}`,
      ])
        expect(read(saved)).toEqual(messages);
    }),
    { seed: 1 },
  );
});

test('a heading whose comment is damaged is text', () => {
  expect(read(`${HEADING}\nOne\n${HEADING.replace('{', '')}\nTwo`)).toHaveLength(1);
});

test('mentions and references are found outside code alone', () => {
  const text = '@<bot:a> @<bot:a> @<agent:Мой повар> `@<bot:b> #c` #trip. a#b (#notes/a.md) #<my plan>';
  expect(mentionsIn(text)).toEqual([
    { kind: 'bot', name: 'a' },
    { kind: 'agent', name: 'Мой повар' },
  ]);
  expect(referencesIn(text)).toEqual(['trip', 'notes/a.md', 'my plan']);
});

test('different ids make different file names, on any disk', () => {
  const names = ['a', 'A', '../a', '_41_', 'a.md', 'я'].map(letterId);
  expect(new Set(names).size).toBe(6);
  expect(names.join('')).toMatch(/^[a-z0-9_-]+$/);
});
