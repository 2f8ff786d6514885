import { MAX_QUERY_LENGTH, MAX_QUERY_TERMS } from '../../../engine/views/search/search-index.ts';
import { termsOf } from '../../../engine/views/search/terms.ts';
import { formsOf } from './forms.ts';
import { isStopWord, PARTICLES } from './stop-words.ts';

export interface Word {
  written: string;
  term: string;
  /** Other terms that stand for it, and count a little less. */
  forms: string[];
}

const TOKEN = /\p{sc=Han}+|(?:(?!\p{sc=Han})[\p{L}\p{N}\p{M}\u00ad])+(?:'[a-z]{1,2}\b)?|[.!?\n]/giu;
const HAN = /^\p{sc=Han}/u;

let segmenter: Intl.Segmenter | undefined;

/** A long message mostly has its question at the start or at the end. */
export function abridged(text: string): string {
  const half = MAX_QUERY_LENGTH / 2;
  return text.length > MAX_QUERY_LENGTH ? `${text.slice(0, half)}\n${text.slice(-half)}` : text;
}

/** The words that say what a text is about, each once. */
export function wordsOf(text: string, keepsAll = false): Word[] {
  const found = new Map<string, string>();
  for (const written of keepsAll ? [text] : tellingWords(text))
    for (const term of termsOf(written)) if (!found.has(term)) found.set(term, keepsAll ? term : written);
  return [...found]
    .filter((_, at) => at < MAX_QUERY_TERMS / 2 || at >= found.size - MAX_QUERY_TERMS / 2)
    .map(([term, written]) =>
      HAN.test(term)
        ? { written: term, term, forms: [term.replace(PARTICLES, '')].filter((bare) => bare !== term) }
        : { written, term, forms: formsOf(written.toLowerCase(), term) },
    );
}

/** Without stop words, unless a capital inside a sentence makes one a name: Will, May, US. */
export function tellingWords(text: string): string[] {
  const hasCase = /\p{Ll}/u.test(text);
  const tokens = text.normalize('NFKC').replaceAll('’', "'").match(TOKEN) ?? [];
  return tokens.flatMap((token, at) => {
    if (HAN.test(token)) {
      segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' });
      return Array.from(segmenter.segment(token), ({ segment }) => segment).filter(
        (word) => !isStopWord(word),
      );
    }
    if (isEnd(token)) return [];
    const [word = ''] = token.split("'");
    const isName = hasCase && !isEnd(tokens[at - 1]) && /^\p{Lu}./u.test(word);
    return !isName && (isStopWord(token.toLowerCase()) || isStopWord(word.toLowerCase())) ? [] : word;
  });
}

const isEnd = (token = '.') => '.!?\n'.includes(token);
