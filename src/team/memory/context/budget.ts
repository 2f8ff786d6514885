/** For all the facts of one turn. */
export const BUDGET_TOKENS = 2000;
export const FACT_TOKENS = 200;

/** About what tokenizers take: four letters of English, two of Russian, one Chinese character or emoji. */
function costOf(character: string): number {
  const code = character.codePointAt(0) ?? 0;
  return code < 0x80 ? 0.25 : code < 0x800 ? 0.5 : 1;
}

export function tokensIn(text: string): number {
  let tokens = 0;
  for (const character of text) tokens += costOf(character);
  return tokens;
}

/** The start that fits. Stops reading there, so a long text costs no more than a short one. */
export function startWithin(text: string, tokens: number): string {
  let [left, end] = [tokens, 0];
  for (const character of text) {
    left -= costOf(character);
    if (left < 0) break;
    end += character.length;
  }
  return text.slice(0, end);
}
