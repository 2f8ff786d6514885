import { type Finding, lineBefore } from './finding.ts';
import { type Cue, valueAt } from './stated-value.ts';

const CUES =
  /(pass(?:word|wd|phrase|code)?|pwd?|парол[ьяюе]м?|密码|密碼|口令)|(pin(?:[ _-]?(?:code|number|码))?|cv[vc]2?|security code|пин(?:-?код)?|安全码)|token|secret|key|токен|ключ|секрет|令牌|密钥|秘钥|密鑰/gi;
const LETTER = /[a-zа-яё]/i;
/** "Key" and "pass" mean other things too, unless one of these comes first. */
const SECRET_KEY =
  /(?:api|access|secret|private|auth|license|licence|account|master|signing|encryption|app)[ _-]?$/i;
const PARTICULAR =
  /(?:\b(?:my|our|his|her|their|the|new|wi-?fi|login|admin|root|bank|mail|router)|'s|мо[йя]|наш|новый|его|её)\s(?:\S+\s){0,2}$|^[\s>*_-]*$|[,;:.] $|[^\0-\x7f]$/i;

const ASSIGNED = /^(?:_[A-Z\d]{1,12})?=(?![=>\s])/;
const SIGN = /^["'`*_\]]{0,3}[ \t]{0,20}(?::=|=>|[:=：＝]|>(?=[^<\s]+<\/))(?!=)(?:\*\*|__)?[ \t]{0,20}/;
/** As in "for the router", "от почты" or "(work)". */
const WHICH =
  '(?: (?:for|to|of|on|at|in|от|для|к|на|в|у)(?: [^\\s,;:!?]{1,40}(?<!\\.)){1,5}?| \\([^)\\n]{1,40}\\)| [а-яё]{2,20}| API)??';
const VERB =
  "(?:'s|’s| (?:is|was|will be|should be|(?:has been |was |is )?(?:changed|set|reset) to|to|это|будет|теперь|такой|стал|был|на))(?: (?:now|still|just|actually|теперь))?";
const SAID = new RegExp(
  `^${WHICH}(?:${VERB}(?: ?[:—–-])?\\s{1,4}| ?[:=：]\\s{0,4}| [—–-] (?:это )?|[?？,] it(?:'s|’s| is) )`,
  'i',
);
const SAID_IN_CHINESE =
  /^ ?(?:[就还也]?是|[为為]|(?:已经?)?(?:修?改|设置?|換|换|重置)[成为為]了?)[ :：]{0,3}/;
const BESIDE = /^ ?/;
/** With no verb, as in "пароль от почты …". The value has to end the sentence. */
const BESIDE_WHICH =
  /^ (?:(?:for|от|для|к|на|у) (?:\S{1,40} ){1,2}?|[а-яё]{2,20} )(?=\S+(?:$|[\r\n]|(?<=[.,;]) ))/i;
const NAMED_AFTER = /(\S{4,200}) (?:is|as|—|-|это) (?:my|the|our|a|мой|наш) (?:\S{1,20} )?$/i;

/** Passwords, PINs and tokens that the words or the name before them announce, in English, Russian or Chinese. */
export function findStated(text: string): Finding[] {
  const findings: Finding[] = [];
  for (const { 0: word, 1: password, 2: pin, index } of text.matchAll(CUES)) {
    const end = index + word.length;
    if (index < (findings.at(-1)?.end ?? 0) || isInsideWord(text, index, word)) continue;
    const finding = announced(text, index, end, password ? 'password' : pin ? 'pin' : 'token');
    if (finding) findings.push(finding);
  }
  return findings;
}

function isInsideWord(text: string, at: number, word: string): boolean {
  if (!LETTER.test(word.charAt(0))) return false;
  if (LETTER.test(text.charAt(at + word.length)) && LETTER.test(word.slice(-1))) return true;
  const before = text.slice(Math.max(at - 12, 0), at);
  const startsPart = /^[A-Z][a-z]/.test(word) || /\\[nrt]$/.test(before) || /^passw/i.test(word);
  return LETTER.test(before.slice(-1)) && !startsPart && !SECRET_KEY.test(before);
}

function announced(text: string, start: number, end: number, kind: Cue['kind']): Finding | undefined {
  const [before, word, after] = [
    lineBefore(text, start, 60),
    text.slice(start, end),
    text.slice(end, end + 260),
  ];
  const isVague = /^key$/i.test(word) ? !SECRET_KEY.test(before) : /^(?:pass|pw|ключ|секрет)$/i.test(word);
  const isVariable = /^[A-Z]+$/.test(word) && before.endsWith('_');
  const isParticular = !isVague && (PARTICULAR.test(before) || /^парол/i.test(word));
  const attempts: [RegExp, Cue['link']][] = [
    [ASSIGNED, isVague && !isVariable ? 'said' : 'assigned'],
    [SIGN, 'said'],
    [SAID, 'said'],
    [SAID_IN_CHINESE, 'said'],
    [BESIDE, 'beside'],
    [BESIDE_WHICH, 'beside'],
  ];
  for (const [pattern, link] of attempts) {
    const lead = pattern.exec(after)?.[0];
    if (lead === undefined || (lead === '' && !/[\u4e00-\u9fff]$/.test(word))) continue;
    const finding = valueAt(text, end + lead.length, { kind, link, isParticular });
    if (!finding || !fits(finding, word, link)) continue;
    if (!isVague || isVariable || kind === 'password') return finding;
    // Keys of maps and caches look random too.
    if (finding.sure && (pattern === SAID || !/^key$/i.test(word))) return { ...finding, sure: false };
  }
  const named = isVague || !/(?:is|as|это|[—-]) /.test(before) ? null : NAMED_AFTER.exec(before);
  const at = start - before.length + (named?.index ?? 0);
  return named ? valueAt(text, at, { kind, link: 'beside', isParticular }) : undefined;
}

/** A PIN has four digits or more, and a card's code three. "Pass" on its own is mostly a verb. */
function fits({ kind, start, end }: Finding, word: string, link: Cue['link']): boolean {
  if (/^pass$/i.test(word) && link === 'beside') return false;
  return kind !== 'pin' || end - start >= (/^(?:pin|пин)/i.test(word) ? 4 : 3);
}
