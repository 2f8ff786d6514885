import { type Finding, findingOf } from './finding.ts';
import { looksChosen } from './values.ts';

const MIN_LENGTH = { mixed: 6, plain: 8, insideWord: 12 };
const ALPHANUMERIC = /[A-Za-z0-9]/;

/** Values that are in the vault, wherever they stand. Short ones would turn up by chance, and are not looked for. */
export function findKnown(text: string, values: Iterable<string>): Finding[] {
  const findings: Finding[] = [];
  for (const value of values) {
    if (value.length < MIN_LENGTH.mixed) continue;
    let at = text.indexOf(value);
    if (at < 0 || (value.length < MIN_LENGTH.plain && /^(?:\p{L}+|\P{L}+)$/u.test(value))) continue;
    const sure = value.length >= 16 || looksChosen(value);
    for (; at >= 0; at = text.indexOf(value, at + value.length)) {
      const isInsideWord = continues(text, at) || continues(text, at + value.length);
      if (value.length >= MIN_LENGTH.insideWord || !isInsideWord)
        findings.push(findingOf(at, value, 'secret', sure));
    }
  }
  return findings;
}

const continues = (text: string, at: number): boolean =>
  ALPHANUMERIC.test(text.charAt(at - 1)) && ALPHANUMERIC.test(text.charAt(at)) && text[at - 2] !== '\\';
