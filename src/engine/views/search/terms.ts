import { stemmer as stemEnglish } from '@orama/stemmers/english';
import { stemmer as stemRussian } from '@orama/stemmers/russian';

const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu;
const ASCII_WORD = /[a-z0-9]+/g;
const BEYOND_ASCII = /[^\0-\x7f]/;
/** Scripts that put no space between words, or none before a word's endings. */
const UNSPACED =
  /([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+)/u;
const HAN = /\p{sc=Han}/u;
/** Accents, and the vowel marks that Hebrew and Arabic mostly leave out. Marks that are letters stay. */
const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]|[\ufe00-\ufe0f]/g;
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ς: 'σ',
};

const LONGEST_WORD = 64;
const REMEMBERED_WORDS = 50_000;

const termsByWord = new Map<string, string>();

/**
 * Calls `take` with each term of the text, in order. Unspaced scripts give overlapping pairs of characters,
 * which need no dictionary and so are the same on every device. A document also gives each Han character,
 * so that a one-character query finds it.
 */
export function eachTerm(text: string, use: 'document' | 'query', take: (term: string) => void): void {
  if (!BEYOND_ASCII.test(text)) {
    for (const word of text.toLowerCase().match(ASCII_WORD) ?? []) take(termOf(word));
    return;
  }
  const parts = text.normalize('NFKC').toLowerCase().replaceAll('\u00ad', '').split(UNSPACED);
  for (const [index, part] of parts.entries()) {
    if (index % 2 === 1) eachPair(part, use, take);
    else for (const word of part.match(WORD) ?? []) take(termOf(word));
  }
}

export function termsOf(query: string): string[] {
  const terms: string[] = [];
  eachTerm(query, 'query', (term) => terms.push(term));
  return terms;
}

/** Frees what was remembered to make a long run of indexing quick. */
export function forgetWords(): void {
  termsByWord.clear();
}

function eachPair(run: string, use: 'document' | 'query', take: (term: string) => void): void {
  const characters = [...run];
  for (const [index, character] of characters.entries()) {
    if (characters.length === 1 || (use === 'document' && HAN.test(character))) take(character);
    if (index > 0) take(characters[index - 1] + character);
  }
}

function termOf(word: string): string {
  let term = termsByWord.get(word);
  if (term === undefined) {
    // A copy, since a long substring would keep the whole text that it was cut from in memory.
    const copy = [...word.slice(0, LONGEST_WORD)].join('');
    term = stem(fold(copy));
    if (termsByWord.size >= REMEMBERED_WORDS) forgetWords();
    termsByWord.set(copy, term);
  }
  return term;
}

function fold(word: string): string {
  if (!BEYOND_ASCII.test(word)) return word;
  // The stroke on й is no accent: Russian endings depend on it.
  const bare = word.replace(/[^й]+/g, (letters) => letters.normalize('NFD').replace(OPTIONAL_MARKS, ''));
  return bare.replace(/[ßæœøłđıς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

function stem(word: string): string {
  if (/^[a-z]+$/.test(word)) return stemEnglish(word);
  return /^[а-я]+$/.test(word) ? stemRussian(word) : word;
}
