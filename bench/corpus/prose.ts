const FUNCTION_WORDS = `the of and to a in is that it for was on with as at by be this from or have an they
  which one you had not but what all were when we there can your their if will each about how up out then she
  many some so these would other into has more her two like him see could no than been its who now my over`.split(
  /\s+/,
);
const ONSETS = 'b br c ch cl d dr f fl g gr h j k l m n p pl pr r s sh sp st t th tr v w'.split(' ');
const VOWELS = 'a a e e i i o o u ai ea ou'.split(' ');
const CODAS = ',,,,n,r,l,t,m,nd,st,ck'.split(',');
const ENDINGS = ',,,,,,s,ed,ing,er,ly,tion'.split(',');
const VOCABULARY = 30_000;

export const isFunctionWord = (word: string): boolean => FUNCTION_WORDS.includes(word);

const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Text that is the same for the same seed, with word frequencies that follow Zipf's law as English does. */
export class Prose {
  private readonly words: string[];
  /** The sum of 1/rank up to each word. */
  private readonly weights: number[] = [];

  constructor(private state: number) {
    const words = new Set(FUNCTION_WORDS);
    while (words.size < VOCABULARY) words.add(this.coin(words.size < 1500 ? 1 : 2));
    this.words = [...words];
    for (let rank = 1; rank <= VOCABULARY; rank++) this.weights.push((this.weights.at(-1) ?? 0) + 1 / rank);
  }

  /** Both ends included. */
  between(low: number, high: number): number {
    return low + Math.floor(this.random() * (high - low + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)] as T;
  }

  contentWords(count: number): string[] {
    return Array.from({ length: count }, () => this.word(FUNCTION_WORDS.length));
  }

  title(): string {
    return capitalised(this.contentWords(this.between(2, 5)).join(' '));
  }

  /** Whole sentences, of at least this many characters in all. */
  paragraphs(length: number): string {
    let text = this.sentence();
    while (text.length < length) text += (this.random() < 0.25 ? '\n\n' : ' ') + this.sentence();
    return text;
  }

  private sentence(): string {
    const words = Array.from({ length: this.between(6, 20) }, () => this.word(0));
    return `${capitalised(words.reduce((text, word) => text + (this.random() < 0.07 ? ', ' : ' ') + word))}.`;
  }

  private word(fromRank: number): string {
    const floor = this.weights[fromRank - 1] ?? 0;
    const drawn = floor + this.random() * ((this.weights.at(-1) as number) - floor);
    let [low, high] = [fromRank, VOCABULARY - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.weights[middle] as number) < drawn) low = middle + 1;
      else high = middle;
    }
    return this.words[low] as string;
  }

  private coin(syllables: number): string {
    const stem = Array.from({ length: syllables }, () => this.pick(ONSETS) + this.pick(VOWELS)).join('');
    return stem + this.pick(CODAS) + this.pick(ENDINGS);
  }

  /** A counter, scrambled by MurmurHash3's finaliser. */
  private random(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }
}
