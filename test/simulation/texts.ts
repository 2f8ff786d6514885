import { nth } from './chance.ts';

/** Every word that a simulated user types is `w` and a number, and is typed once. */
const WORD = /\bw\d+\b/g;
const FIELDS = ['title', 'owner', 'place'];

export const wordsIn = (text: string): string[] => text.match(WORD) ?? [];

export const EDITS = ['insert', 'line', 'append', 'field', 'replace', 'erase'] as const;
export type Edit = (typeof EDITS)[number];

/** The text after one save. `at` chooses the place, and the file stays valid. */
export function edited(path: string, text: string, edit: Edit, at: number, word: string): string {
  const words = wordsIn(text);
  if (words.length > 0 && edit === 'replace') return text.replace(whole(nth(words, at)), word);
  if (path.endsWith('.jsonl')) {
    const records = linesOf(text);
    if (records.length > 0 && edit === 'erase') return records.toSpliced(at % records.length, 1).join('');
    return `${text}{"said":"${word}"}\n`;
  }
  const [head = '', fields = ''] = /^---\n((?:.*\n)*?)---\n/.exec(text) ?? [];
  const body = text.slice(head.length);
  return edit === 'field'
    ? `---\n${withField(fields, at, word)}---\n${body}`
    : head + prose(body, edit, at, word);
}

function prose(body: string, edit: Edit, at: number, word: string): string {
  const [words, lines] = [wordsIn(body), linesOf(body)];
  if (words.length === 0 || edit === 'append') return `${body}${word}\n`;
  if (edit === 'line') return lines.toSpliced(at % (lines.length + 1), 0, `${word}\n`).join('');
  const target = nth(words, at);
  if (edit === 'insert') return body.replace(whole(target), `${target} ${word}`);
  return body.replace(new RegExp(`^${target}\n| ${target}\\b|\\b${target} `, 'm'), '');
}

function withField(fields: string, at: number, word: string): string {
  const key = nth([...FIELDS, 'tags'], at);
  const line = new RegExp(`^${key}:.*\n`, 'm');
  const [old] = line.exec(fields) ?? [];
  const value = key === 'tags' ? `[${[...wordsIn(old ?? ''), word].join(', ')}]` : word;
  return old ? fields.replace(line, `${key}: ${value}\n`) : `${fields}${key}: ${value}\n`;
}

const whole = (word: string) => new RegExp(`\\b${word}\\b`);
const linesOf = (text: string): string[] => text.match(/.*\n/g) ?? [];
