/** Each function gives the value that was meant, or the value unchanged for the schema to refuse. */

const YES = /^(?:true|yes|y|on|1|да|是)$/i;
const NO = /^(?:false|no|n|off|0|нет|否)$/i;

/** The same for `backgroundRunsPerDay`, `background-runs-per-day` and `Background runs per day`. */
export function spellingOf(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]+/g, '');
}

export function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === 'string' && value.trim() === '');
}

export function isGroup(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const keywordOf = (value: unknown) => String(value).normalize('NFKC').trim().replace(/\.$/, '');

export function asNumber(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const text = value.normalize('NFKC').trim();
  // A comma before exactly three digits may group thousands, so it is not guessed at.
  const isPlain = /^[+-]?(?:\d+(?:\.\d*|,(?!\d{3}$)\d+)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text);
  return isPlain ? Number(text.replace(',', '.')) : value;
}

export function asBoolean(value: unknown): unknown {
  if (typeof value !== 'string' && typeof value !== 'number') return value;
  const text = keywordOf(value);
  if (YES.test(text)) return true;
  return NO.test(text) ? false : value;
}

export function asChoice(value: unknown, choices: readonly unknown[]): unknown {
  if (choices.includes(value) || typeof value === 'object') return value;
  const number = asNumber(value);
  const truth = asBoolean(value);
  const meant = choices.find((choice) =>
    typeof choice === 'string'
      ? spellingOf(choice) === spellingOf(keywordOf(value))
      : choice === number || choice === truth,
  );
  return meant ?? value;
}

/** Splits at commas and line breaks outside parentheses, so that `Agent(a, b), Read` is two names. */
export function splitList(text: string): string[] {
  const names: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: mark, index } of text.matchAll(/[(),，、\n]/g)) {
    if (mark === '(') depth++;
    else if (mark === ')') depth = Math.max(0, depth - 1);
    else if (depth === 0) {
      names.push(text.slice(start, index));
      start = index + 1;
    }
  }
  names.push(text.slice(start));
  return names.map((name) => name.trim().replace(/^(["'])(.*)\1$/, '$2')).filter((name) => name !== '');
}
