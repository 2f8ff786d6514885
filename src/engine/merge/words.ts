/** A word, an emoji or a punctuation mark. White space lies between tokens. */
export interface Token {
  readonly text: string;
  readonly at: number;
}

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}ー`;
const LETTER = String.raw`(?![${UNSPACED}])[\p{L}\p{N}\p{M}_]`;
const EMOJI = String.raw`\p{RI}{2}|\p{Extended_Pictographic}(?:\p{M}|\p{EMod}|[\u{E0020}-\u{E007F}]|\u200D\p{Extended_Pictographic}){0,32}`;

// Times, versions, dates and addresses are one word, so that `11:30` and `10:45` never give `11:45`.
const JOINER = String.raw`[-'’.:/@]|(?<=\d),(?=\d)`;

// The repeats are capped: the segmenter is slow on long runs, and the regex engine's stack is finite.
const TOKEN = new RegExp(
  String.raw`([${UNSPACED}]{1,256})|${LETTER}(?:(?:${JOINER})?${LETTER}){0,4096}|${EMOJI}|\S`,
  'gu',
);
const MEANING = /[\p{L}\p{N}\p{Extended_Pictographic}\p{RI}]/u;
const ENDS_IN_LETTER = new RegExp(`${LETTER}$`, 'u');
const STARTS_WITH_LETTER = new RegExp(`^${LETTER}`, 'u');

let segmenter: Intl.Segmenter | undefined;

export function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  for (const match of text.matchAll(TOKEN)) {
    if (match[1] === undefined) {
      tokens.push({ text: match[0], at: match.index });
      continue;
    }
    segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
    for (const { segment, index } of segmenter.segment(match[1])) {
      tokens.push({ text: segment, at: match.index + index });
    }
  }
  return tokens;
}

/** False for white space, bullets, rules and other bare punctuation. */
export const hasWords = (text: string): boolean => MEANING.test(text);

export const isBlank = (text: string): boolean => !/\S/.test(text);

export function wordsOf(text: string): string[] {
  return tokensOf(text)
    .map((token) => token.text)
    .filter(hasWords);
}

/** Whether writing `right` straight after `left` would run two words together. */
export function wouldGlue(left: string, right: string): boolean {
  return ENDS_IN_LETTER.test(left.slice(-2)) && STARTS_WITH_LETTER.test(right.slice(0, 2));
}

/** Like `startsWith`, but `tea` is not the start of `team` or `tea-time`. */
export function startsWithWords(text: string, start: string): boolean {
  return text.startsWith(start) && isWordBoundary(text, start.length);
}

export function endsWithWords(text: string, end: string): boolean {
  return text.endsWith(end) && isWordBoundary(text, text.length - end.length);
}

function isWordBoundary(text: string, at: number): boolean {
  const from = Math.max(0, at - 8);
  return !tokensOf(text.slice(from, at + 8)).some(
    (token) => from + token.at < at && at < from + token.at + token.text.length,
  );
}
