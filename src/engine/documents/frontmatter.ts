import { Unreadable } from './findings.ts';
import { MAX_FRONTMATTER_LENGTH } from './limits.ts';
import { lineEnd, normalize } from './lines.ts';
import { originalOffsets } from './splice.ts';
import { isFieldName, isKnownKey, matchKey, PERMISSION_LINE } from './yaml/keys.ts';

/** Offsets in normalized text. The YAML lies between `from` and `to`, and is whole lines. */
export interface Frontmatter {
  from: number;
  to: number;
  bodyStart: number;
}

/**
 * `head + body` is exactly `text`. The head holds the BOM and the fences; where there is no
 * frontmatter, or no telling where it ends, it holds the BOM alone.
 */
export function splitFrontmatter(text: string): { head: string; body: string } {
  const found = findFences(normalize(text));
  const at = originalOffsets(text)(found === undefined || found instanceof Unreadable ? 0 : found.bodyStart);
  return { head: text.slice(0, at), body: text.slice(at) };
}

/** Undefined for a file that is all body. Throws `Unreadable` if fields are there but cannot be had. */
export function findFrontmatter(text: string): Frontmatter | undefined {
  const found = findFences(text);
  if (found instanceof Unreadable) throw found;
  if (found && found.to - found.from > MAX_FRONTMATTER_LENGTH) {
    const message = `the frontmatter has more than ${MAX_FRONTMATTER_LENGTH} characters; move long text into the body`;
    throw new Unreadable(0, 'frontmatter-too-large', message);
  }
  if (found) refuseEarlyEnd(text, found);
  return found;
}

/** A rule in a description ends the frontmatter early, and leaves the last fields above a second fence. */
function refuseEarlyEnd(text: string, { from, to, bodyStart }: Frontmatter): void {
  const top = text.slice(bodyStart - 1, bodyStart + LOOK_AHEAD);
  const above = top.slice(0, top.indexOf('\n---') + 1);
  const permission = PERMISSION_LINE.exec(above.slice(above.lastIndexOf('\n\n') + 1))?.[1];
  if (permission === undefined || above.includes('```')) return;
  const yaml = text.slice(from, to);
  if (!/^description:/m.test(yaml) || PERMISSION_LINE.test(yaml)) return;
  const message = `the frontmatter ends here, before "${permission}"; remove this line or indent it`;
  throw new Unreadable(to, 'misplaced-frontmatter', message);
}

/** How far into a body to look for fields that belong in the frontmatter. */
const LOOK_AHEAD = 16_384;

const OPENER = /^(-{3,}|\+{3})[^\S\n]*(?:([A-Za-z]\w*)[^\S\n]*|#.*)?$/;
const LANGUAGE = /^(?:js|javascript|coffee|coffeescript|cson|json|toml)$/i;

function findFences(text: string): Frontmatter | Unreadable | undefined {
  const start = skipPreamble(text);
  const from = lineEnd(text, start) + 1;
  const [, fence, word = 'yaml'] = OPENER.exec(text.slice(start, from - 1)) ?? [];
  if (fence === undefined) return findMisplacedFields(text, start);

  const language = fence === '+++' ? 'toml' : word;
  const closer =
    fence === '+++'
      ? search(/\n\+{3}[^\S\n]*(?:\n|$)/g, text, from - 1)
      : (search(/\n-{3,}[^\S\n]*(?: #.*)?(?:\n|$)/g, text, from - 1) ??
        search(/\n(?:\.{3}|[^\S\n]+-{3})[^\S\n]*(?:\n|$)/g, text, from - 1));
  const to = closer ? closer.index + 1 : text.length;
  const inside = text.slice(from, to);
  if (!/^ya?ml$/i.test(language)) {
    if (!(LANGUAGE.test(language) && (closer || fence !== '+++')) && !hasFields(inside, false))
      return undefined;
    const message = `frontmatter in ${language} is never run or read; write YAML between two plain --- lines`;
    return new Unreadable(start, 'frontmatter-language', message);
  }
  if (!hasFields(inside, closer !== null)) return undefined;
  if (closer) return { from, to, bodyStart: closer.index + closer[0].length };
  return new Unreadable(
    start,
    'unclosed-frontmatter',
    'the frontmatter never ends; put a --- line after its last field',
  );
}

function search(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

/** Blank lines and HTML comments, such as a licence, may come before the first fence. */
function skipPreamble(text: string): number {
  for (let at = 0; ; ) {
    at = search(/\S/g, text, at)?.index ?? text.length;
    const end = text.startsWith('<!--', at) ? text.indexOf('-->', at) : -1;
    if (end === -1) return at;
    at = end + 3;
  }
}

/** Tells frontmatter from a note that merely starts with a rule. */
function hasFields(inside: string, closed: boolean): boolean {
  if (closed && /^[a-z][\w-]*:\s/.test(inside)) return true;
  const head = inside.slice(0, MAX_FRONTMATTER_LENGTH);
  const lines = head.split('\n').filter((line) => /^\s*[^\s#]/.test(line));
  const [first] = lines;
  if (first === undefined) return closed && !/^\n+#.*\n\n/.test(head);

  const keyOf = (line: string): string => matchKey(line.trimStart())?.key ?? '';
  const opening = closed ? lines : (head.trimStart().split('\n\n', 1)[0] ?? '').split('\n');
  if (isFieldName(keyOf(first)) || opening.some((line) => isKnownKey(keyOf(line)))) return true;
  if (!closed) return false;
  if (/^\s*(?:\{|<{7} |```ya?ml)/.test(first) || PERMISSION_LINE.test(head)) return true;
  const isPair = (line: string): boolean => /^(?!\s*[-*] ).*:(?:\s|$)/.test(line);
  return isPair(first) && lines.every((line) => isPair(line) || /^[\s-]/.test(line));
}

const TITLE_AND_FENCE = /.*\n+(?:-{3,}|—+)[ \t]*\n/.source;
const MISTYPED_FENCE = /(?:[-–—]|`{3}).*\n/.source;
const FIELDS_AND_FENCE = /([a-z][\w-]*:[\s\S]*?)\n(?:-{2,}|[–—]+-?)[ \t]*(?:\n|$)/.source;
const UNFENCED_FIELDS = new RegExp(`^(?:${TITLE_AND_FENCE}|${MISTYPED_FENCE})?${FIELDS_AND_FENCE}`);

/** Read as body, a permission under a forgotten or mistyped fence, or under a title, would be absent. */
function findMisplacedFields(text: string, start: number): Unreadable | undefined {
  const top = text.slice(start, start + LOOK_AHEAD);
  const block = UNFENCED_FIELDS.exec(top)?.[1];
  const permission = block === undefined ? undefined : PERMISSION_LINE.exec(block)?.[1];
  if (permission === undefined) return undefined;
  const message = `"${permission}" is outside the frontmatter; the file must start with a --- line, right above its fields`;
  return new Unreadable(start, 'misplaced-frontmatter', message);
}
