import type { z } from 'zod';
import type { KeyPath } from './loosen.ts';

const KINDS: Record<string, string> = {
  string: 'text, in quotes if need be',
  number: 'a number, such as 3',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list, or names with commas between them',
  object: 'a group of "key: value" fields',
  record: 'a group of "key: value" fields',
};

/** Says what the field holds and what it should hold, as in `initiative is 5; use 0, 1 or 2`. */
export function explainIssue(issue: z.core.$ZodIssue, value: unknown): { code: string; message: string } {
  const name = nameOf(issue.path as KeyPath);
  const [code, advice] = adviceFor(issue, value);
  if (value === undefined) {
    const choices = issue.code === 'invalid_value' ? ` as ${either(issue.values)}` : '';
    return { code: 'field-missing', message: `${name} is missing; add it${choices}` };
  }
  return { code, message: `${name} is ${shown(value)}; ${advice}` };
}

export function nameOf(path: KeyPath): string {
  const name = path.map((key) => (typeof key === 'number' ? ` (entry ${key + 1})` : `.${key}`)).join('');
  return name.replace(/^\./, '') || 'the content';
}

function adviceFor(issue: z.core.$ZodIssue, value: unknown): [code: string, advice: string] {
  switch (issue.code) {
    case 'invalid_type':
      return ['field-wrong-type', `use ${KINDS[issue.expected] ?? issue.expected}`];
    case 'invalid_value':
      return [
        typeof value === 'number' ? 'field-out-of-range' : 'field-invalid',
        `use ${either(issue.values)}`,
      ];
    case 'too_small':
      return [
        'field-out-of-range',
        `use ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${unit(value)}`,
      ];
    case 'too_big':
      return [
        'field-out-of-range',
        `use ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}${unit(value)}`,
      ];
    case 'custom':
      return [String(issue.params?.code ?? 'field-invalid'), issue.message];
    default:
      return ['field-invalid', issue.message];
  }
}

function unit(value: unknown): string {
  if (typeof value === 'string') return ' characters';
  return Array.isArray(value) ? ' entries' : '';
}

function either(choices: readonly unknown[]): string {
  const names = choices.map(String);
  return names.length > 1 ? `${names.slice(0, -1).join(', ')} or ${names.at(-1)}` : names.join('');
}

function shown(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (value === null) return 'empty';
  if (typeof value === 'object') return 'a group of fields';
  if (typeof value !== 'string') return String(value);
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
}
