import type { Finding } from './finding.ts';

const NAME = '[A-Za-z0-9_][\\w.-]{0,63}';
const PLACEHOLDER = new RegExp(`\\{\\{secret:${NAME}\\}\\}`, 'g');

export const MAX_SECRET_CHARACTERS = 65_536;
export const SECRET_NAME = new RegExp(`^${NAME}$`);

export const placeholderOf = (name: string): string => `{{secret:${name}}}`;

/** The same length, with nothing in a placeholder left to be taken for a secret or for a word that announces one. */
export const withBlankPlaceholders = (text: string): string =>
  text.replace(PLACEHOLDER, ({ length }) => `{{${'\0'.repeat(length - 4)}}}`);

/** `findings` are in order and apart. */
export function withPlaceholders(text: string, findings: Finding[], names: string[]): string {
  let [result, from] = ['', 0];
  for (const [index, { start, end }] of findings.entries()) {
    result += text.slice(from, start) + placeholderOf(names[index] as string);
    from = end;
  }
  return result + text.slice(from);
}

export const namesIn = (text: string): string[] =>
  Array.from(text.matchAll(PLACEHOLDER), ([placeholder]) => placeholder.slice('{{secret:'.length, -2));

/** Whether `text` is `original` with secrets moved out, which may have added quotes. */
export function isConcealed(
  text: string,
  original: string,
  secretOf: (name: string) => string | undefined,
): boolean {
  const revealed = text.replace(PLACEHOLDER, (it) => secretOf(namesIn(it)[0] ?? '') ?? it);
  return revealed !== text && revealed.replaceAll('"', '') === original.replaceAll('"', '');
}

const WHOLE_VALUE = new RegExp(
  `(?<=^[ \\t-]{0,40}[\\w.-]{1,80}: {1,20}|^ {0,40}- |": {0,20})${PLACEHOLDER.source}(?= *(?:[,}#]|$))`,
  'gm',
);

/** Puts quotes around each placeholder that is a field's whole value. */
export const quotedInFields = (fields: string): string => fields.replace(WHOLE_VALUE, '"$&"');
