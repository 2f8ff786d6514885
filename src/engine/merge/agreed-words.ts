import { type Hunk, hunkOf, within } from './hunk.ts';
import { tokensOf } from './words.ts';

const MAX_LENGTH = 1024;

/**
 * A diff joins neighbouring changed words into one hunk, so a correction that both sides made looks like an
 * overlap when either also changed a word beside it. This gives such a hunk without the words agreed on.
 */
export function withoutAgreedWords(base: string, side: string, hunk: Hunk, others: readonly Hunk[]): Hunk[] {
  const rivals = within(others, hunk.from, hunk.to).filter(
    ({ from, to }) => from < hunk.to && hunk.from < to,
  );
  const words = rivals.length > 0 && wordForWord(hunk);
  const rivalWords = rivals.map(wordForWord);
  if (!words || rivalWords.includes(undefined)) return [hunk];
  const theirs = new Map(
    rivalWords.flatMap((all = []) => all.map(({ from, text }) => [from, text] as const)),
  );
  const own = words.filter(({ from, text }) => theirs.get(from) !== text);
  const disagree = own.some((word) => rivals.some(({ from, to }) => from < word.to && word.from < to));
  return disagree ? [hunk] : own.map((word) => hunkOf(base, side, word));
}

/** The hunk as one replacement for each word, if it changes neither their number nor the space between. */
function wordForWord({ from, newFrom, removed, text }: Hunk) {
  if (removed.length + text.length > MAX_LENGTH) return undefined;
  const [old, fresh] = [tokensOf(removed), tokensOf(text)];
  const spacing = (words: string) => words.replace(/\S+/g, '_');
  if (old.length === 0 || old.length !== fresh.length || spacing(removed) !== spacing(text)) return undefined;
  const gap = (tokens: typeof old, index: number) => {
    const previous = tokens[index - 1];
    return (tokens[index]?.at ?? 0) - (previous ? previous.at + previous.text.length : 0);
  };
  if (old.some((_, index) => gap(old, index) !== gap(fresh, index))) return undefined;
  return old.map((was, index) => {
    const word = fresh[index] ?? was;
    return {
      from: from + was.at,
      to: from + was.at + was.text.length,
      newFrom: newFrom + word.at,
      newTo: newFrom + word.at + word.text.length,
      text: word.text,
    };
  });
}
