/** What the names of keys tell about loose text, where the syntax alone cannot. */

const PERMISSION = '(?:(?:dis)?allowed[-_ ]?[tT]ools|tools|permission[-_ ]?[mM]ode|permissions?|brains)';
const COMMON = '(?:name|description|model|color|skills|hooks|tags|enabled|agent|cron|timezone)';

const PERMISSION_KEY = new RegExp(`^${PERMISSION}$`, 'i');
const COMMON_KEY = new RegExp(`^${COMMON}$`);

/** Also when it is indented, quoted or a list item, or has another mark in place of the colon. */
export const PERMISSION_LINE = new RegExp(
  `^[^\\S\\n]*(?:- +)?["'“]?(${PERMISSION})["'”]?[^\\S\\n]*[:：=]`,
  'm',
);

/** Telling only at the start of an unindented line: wrapped prose has such lines too. */
export const PERMISSION_WITHOUT_COLON = new RegExp(`^(${PERMISSION})(?:;? +(?:- )?[A-Z[*]|\\s*$)`);

/** A permission whose line break was lost. After a space it could as well be the end of a sentence. */
export const GLUED_PERMISSION = new RegExp(`\\S[.。!?"'\\]](${PERMISSION}): `);
export const INLINE_PERMISSION = new RegExp(`\\s(${PERMISSION}):\\s`);

export const COMMON_LINE = new RegExp(`^[^\\S\\n]*(${COMMON}):\\s`, 'm');

/** A key that limits what an agent may do. Doubt about one is always an error. */
export const isPermission = (key: string): boolean => PERMISSION_KEY.test(key);

export const isKnownKey = (key: string): boolean => COMMON_KEY.test(key) || isPermission(key);

export const isDescription = (key: string): boolean => /^description$/i.test(key);

export const isSpeaker = (key: string): boolean => /^(?:user|assistant|human|commentary)$/.test(key);

/** Starts with a small letter and has no space, unlike `Context` or `Use it when`. */
export const isFieldName = (key: string): boolean => /^[\p{Ll}_$][\p{L}\p{N}_.$/-]*$/u.test(key);

/** Could be a word in a description rather than a key. */
export const isLabel = (key: string): boolean => !isPermission(key) && (isSpeaker(key) || !isFieldName(key));

/** Prose may run over lines and hold stray quotes; a short value may not. */
export function isProse(key: string, text: string): boolean {
  if (/^(?:description|summary|title|prompt|examples?|when[-_]?to[-_]?use)$/i.test(key)) return true;
  return !isKnownKey(key) && (text.startsWith('<') || /(?:^|\s)[^\s,]+ [^\s,]+ [^\s,]+ \S/.test(text));
}

export interface KeyMatch {
  key: string;
  quoted: boolean;
  /** Up to and with the colon. */
  length: number;
  /** Written as YAML wants it: an ASCII colon, then a space or the line's end. */
  valid: boolean;
}

const QUOTED_KEY = /^(?:"([^"\\]*)"|'([^']*)'|“([^”]*)”)[ \t]*:/;
const TIGHT_KEY = /^([A-Za-z_][\w-]*)(?:：|[ \t]*:(?![ \t:]|\/\/|$))/;
const PLAIN_KEY = /^(<<|[\p{L}\p{N}_$./][^:#"(]{0,200}(?:\([^():]*\))?):(?=[ \t]|$)/u;

/** The key at the start of a line without its indentation. */
export function matchKey(line: string): KeyMatch | undefined {
  const quoted = QUOTED_KEY.exec(line);
  const tight = quoted ? null : TIGHT_KEY.exec(line);
  const match = quoted ?? tight ?? PLAIN_KEY.exec(line);
  if (!match) return undefined;
  const key = quoted ? (match[1] ?? match[2] ?? match[3] ?? '') : (match[1] ?? '').trimEnd();
  return { key, quoted: quoted !== null, length: match[0].length, valid: tight === null };
}
