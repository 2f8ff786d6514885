import { describe, expect, it } from 'vitest';
import { dropsWrite } from '../../../src/engine/merge/stale-save.ts';

type Case = [name: string, earlier: string, written: string, save: string];

// biome-ignore format: one case a line
const stale: Case[] = [
  ['lacks an appended line and changes a word', 'a b\n', 'a b\nnew line\n', 'a c\n'],
  ['appends a different line', '- a\n', '- a\n- call the dentist\n', '- a\n- water the plants\n'],
  ['appends a line with a few common words', 'a\n', 'a\nGo to the bank\n', 'a\nWalk to the park\n'],
  ['appends a message under the same heading', '', '## user\n\nhello there\n', '## user\n\ngood night\n'],
  ['has a replaced word back', 'on Monday at 5\n', 'on Friday at 5\n', 'on Monday at 6\n'],
  ['has a deleted line back, with an edit in it', 'a\nbuy milk and eggs\n', 'a\n', 'a\nbuy milk and ham\n'],
  ['lacks an inserted word', 'a b c\n', 'a x b c\n', 'a b c d\n'],
];

// biome-ignore format: one case a line
const informed: Case[] = [
  ['only takes the write back', 'a\n', 'a\nb\n', 'a\n'],
  ['is the write', 'a\n', 'a\nb\n', 'a\nb\n'],
  ['keeps the write', 'a\n', 'a\nb\n', 'x\nb\nc\n'],
  ['keeps the write with other line ends', 'a\n', 'a\nb\n', 'a\r\nb\r\n'],
  ['keeps one of its lines', 'a\n', 'a\nb\nc\n', 'x\nc\n'],
  ['keeps one of its two changes', 'a b c\n', 'x b y\n', 'x b c d\n'],
  ['moves its line', 'one\ntwo\n', 'one\ntwo\nnew\n', 'new\none\ntwo\n'],
  ['changes a word of its line', 'a\n', 'a\n- buy oat milk\n', 'a\n- buy soy milk\n'],
  ['changes two words of its line', 'a\n', 'a\ncall the dentist on Monday\n', 'a\ncall the doctor on Friday\n'],
  ['adds words to its line', 'a\n', 'a\nmilk\n', 'a\nmilk and eggs\n'],
  ['replaces the same words again', 'at v0 now\n', 'at v1 now\n', 'at v2 now\n'],
  ['keeps its deletion', 'a\nb\nc\n', 'a\nc\n', 'a\nc\nd\n'],
];

describe('a save after a write of the hub', () => {
  it.each(stale)('is stale when it %s', (_, ...texts) => expect(dropsWrite(...texts)).toBe(true));
  it.each(informed)('stands when it %s', (_, ...texts) => expect(dropsWrite(...texts)).toBe(false));
});
