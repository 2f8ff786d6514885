import { type Finding, findingOf } from './finding.ts';
import { findByRuleSet, type Word } from './rule-set.ts';
import { isStandIn, looksRandom } from './values.ts';

/** Every issued token has such a run, and ordinary words, slugs and UUIDs have none. */
const RUN = /[A-Za-z0-9]{14}[\w+/=.:-]*/g;
const IN_WORD = /[\w+/=.:-]/;

/** Shapes that the rule set lacks, or knows in one exact length only. */
const ISSUED = new RegExp(
  `(?<![A-Za-z0-9])(?:${[
    '(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])',
    'AIza[\\w-]{35}',
    '(?:ya29\\.|GOCSPX-|y0_|glpat-|pypi-AgE|dckr_pat_|tskey-|figd_|hvs\\.|xai-|pplx-)[\\w-]{20,2000}',
    '(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|hf|gsk|ntn|dop_v1|r8)_\\w{20,255}',
    'sk-[\\w-]{20,255}',
    '(?<=^|\\D)\\d{8,10}:AA[\\w-]{33}',
    'eyJ[\\w-]{10,500}\\.eyJ[\\w-]{10,8000}\\.[\\w-]{16,1400}',
  ].join('|')})|(?<=/bot)\\d{8,10}:AA[\\w-]{33}`,
  'g',
);

/** Tokens that show by their own shape who issued them. */
export async function findTokens(text: string): Promise<Finding[]> {
  const words = longWordsIn(text);
  const findings = await findByRuleSet(words);
  for (const word of words) {
    for (const { 0: value, index } of word.text.matchAll(ISSUED)) {
      const isKey = /\d|^A[KS]IA/.test(value) || looksRandom(value);
      if (isKey && !isStandIn(value))
        findings.push(findingOf(word.start + index, value, 'token', !/^.k_test/.test(value)));
    }
  }
  return findings;
}

/** Cut out of their text, so that a token right after a Chinese word, or after `\n` in JSON, still starts a word. */
function longWordsIn(text: string): Word[] {
  return Array.from(text.matchAll(RUN), ({ 0: run, index }) => {
    let start = index;
    while (start > 0 && IN_WORD.test(text.charAt(start - 1))) start--;
    if (text[start - 1] === '\\' && /[nrt]/.test(text.charAt(start))) start++;
    return { start, text: text.slice(start, index + run.length) };
  });
}
