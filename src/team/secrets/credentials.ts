import { type Finding, findingOf, lineBefore } from './finding.ts';
import { isStandIn, looksChosen, looksRandom } from './values.ts';

const KEY_START = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_END = /-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/;
/** Also as JSON, a quotation or a diff has it, and without its end. */
const KEY_LINES = /^(?:(?:[\s>]|\\[rn]){1,40}[\w+/=]{16,})+/;
const MAX_KEY_LENGTH = 16_384;

const LOGIN = /(:\/\/[^\s:/@]{0,64}|(?:^|[\s"'`(=：])[\w.-]{1,64}):([^\s/]{3,128})$/;
const HOST_SIGN = /@(?=[\w[][\w.:[\]-]*(?![\w.:[\]-]*@))/g;
const NOT_A_USER = /(?:mail|mailto|to|from|cc|sip|xmpp|npm|jsr|acct|contact|author|user|login|ssh|git)$/i;
const GENERIC = /^(?:pass(?:word|wd)?|pwd?|secret|token|postgres|root|guest|user|x-oauth-basic)$/i;

const HEADER =
  /(?:Bearer|bearer|BEARER|: Basic|: Token) ([\w+/=.~|-]{8,4096})|\s(?:-u|--user) ["']?[\w.@-]{1,64}:([^\s"']{4,128})/g;

/** Secrets that the syntax around them gives away: key blocks, `user:password@host`, and authorization headers. */
export const findCredentials = (text: string): Finding[] => [
  ...keysIn(text),
  ...loginsIn(text),
  ...headersIn(text),
];

function* keysIn(text: string): Generator<Finding> {
  const starts = [...text.matchAll(KEY_START)];
  for (const [at, { 0: opening, index }] of starts.entries()) {
    const limit = Math.min(index + MAX_KEY_LENGTH, starts[at + 1]?.index ?? text.length);
    const rest = text.slice(index + opening.length, limit);
    const closing = KEY_END.exec(rest);
    const body = closing ? rest.slice(0, closing.index + closing[0].length) : KEY_LINES.exec(rest)?.[0];
    if (body && /[A-Za-z0-9+/]{20}/.test(body) && !body.includes('\0'))
      yield findingOf(index, opening + body, 'private-key', !/\.{3}|…/.test(body));
  }
}

function* loginsIn(text: string): Generator<Finding> {
  for (const { index } of text.includes('@') ? text.matchAll(HOST_SIGN) : []) {
    const word = lineBefore(text, index, 200).split(/\s/).at(-1) ?? '';
    const [, user = '', value] = (word.includes(':') && LOGIN.exec(word)) || [];
    if (!value || isStandIn(value) || GENERIC.test(value)) continue;
    const isUrl = user.startsWith('://');
    // Without a scheme it may be a label and a mail address, or an image and its digest.
    const isOther = (NOT_A_USER.test(user) && !/^\W?user$/.test(user)) || text.startsWith('@sha', index);
    if (isUrl || (!isOther && /\p{L}/u.test(value) && /[\d!#$%^&*]/.test(value)))
      yield findingOf(index - value.length, value, 'password', isUrl && looksChosen(value));
  }
}

function* headersIn(text: string): Generator<Finding> {
  for (const { 0: whole, 1: token, 2: password, index } of text.matchAll(HEADER)) {
    const written = token ?? password ?? '';
    const start = index + whole.length - written.length;
    const value = token ? token.replace(/\.$/, '') : written;
    if (isStandIn(text.slice(start, start + written.length + 1)) || GENERIC.test(value)) continue;
    if (token && (looksRandom(value) || (/\d|=$/.test(value) && value.length >= 12)))
      yield findingOf(start, value, 'token', looksRandom(value));
    if (password && /\bcurl\b/.test(lineBefore(text, index, 200)))
      yield findingOf(start, value, 'password', looksChosen(value));
  }
}
