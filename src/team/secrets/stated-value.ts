import { type Finding, findingOf } from './finding.ts';
import { isStandIn, looksChosen, looksRandom } from './values.ts';
import { isDescribing, isJoining, isSaid } from './words.ts';

/** What has announced a value. */
export interface Cue {
  kind: 'password' | 'pin' | 'token';
  /** How firmly: `NAME=`, "is" or a colon, or only by standing next to it. */
  link: 'assigned' | 'said' | 'beside';
  /** It speaks of one particular password, as in "my password" or "wifi password". */
  isParticular: boolean;
}

const REACH = { usual: 200, longest: 8192 };
const QUOTED = /^(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`|«([^»\n]+)»|“([^”\n]+)”|‘([^’\n]+)’|「([^」\n]+)」)/;
const BARE = /^(?:(?!\\[nr]|&\w+=|;\w+=)[^\s"`|<\u3000-\u9fff\uff00-\uffef])+/;
const CLAUSE_END =
  /^(?:[.,;!)*]*[ \t]*(?:$|[\r\n|\u3000-\u9fff\uff00-\uffef]|\\n)|[.,;] | (?:and|but|и|но|а) )/;
/** A call, a member, a path, an address or the name of a variable. */
const CODE =
  /^[\w.:$]+[([]|^[A-Za-z_$]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)+!?$|^(?:~|\.{0,2})\/[\w./-]*$(?<!\d\w{0,8})|:\/\/|^[A-Z]+(?:_[A-Z\d]+)+$|^!?[A-Za-z_]*(?:[Pp]ass(?:word)?|[Ss]ecret|[Tt]oken|[Hh]ash)[A-Za-z_]*$/;
const MEASURE =
  /^\d{1,3}(?:[-–+]\d{0,3})?(?:-?(?:char|digit|bit|byte|letter|word|day|знач|символ)\S*)?$|^\d{4}-\d\d-\d\d/;
const NOT_PIN = /^\s*(?:%|digits|characters|times|years|цифр|символ|раз|位|个|次|年)/;

/** The secret that stands at `at`, if what is there can be one. */
export function valueAt(text: string, at: number, cue: Cue): Finding | undefined {
  const near = text.slice(at, at + REACH.usual);
  const goesOn = looksRandom(near.slice(1)) && !isStandIn(near);
  const rest = goesOn ? text.slice(at, at + REACH.longest) : near;
  const mayBePhrase = cue.kind === 'password' && cue.link === 'said' && cue.isParticular;
  return wordAt(at, rest, cue) ?? (mayBePhrase ? phraseAt(at, rest) : undefined);
}

function wordAt(at: number, rest: string, cue: Cue): Finding | undefined {
  const quoted = QUOTED.exec(rest)?.slice(1).find(Boolean);
  const written = quoted ?? BARE.exec(rest)?.[0] ?? '';
  const value = quoted ?? written.replace(/(?:[.,;:?)\]}'»”]|\*\*){1,4}$/, '');
  const start = quoted ? at + 1 : at;
  const after = rest.slice(start - at + value.length);
  if (value.length < 3 || isStandIn(written) || isSaid(value.replace(/!$/, ''))) return undefined;
  if (cue.kind === 'pin') return pinIn(start, value, after);
  if (looksRandom(value) && !/:\/\/|^\.{0,2}\/\w+\//.test(value))
    return findingOf(start, value, cue.kind, true);
  if (CODE.test(value) && !(cue.kind === 'password' && /^[A-Za-z]+[._]\w*\d!?$/.test(value)))
    return undefined;
  if (cue.kind === 'token') return isToken(value, cue) ? findingOf(start, value, 'token', false) : undefined;
  if (MEASURE.test(value) || NOT_PIN.test(after)) return undefined;
  if (!isPassword(value, cue, Boolean(quoted), after)) return undefined;
  return findingOf(start, value, 'password', cue.link !== 'beside' && looksChosen(value));
}

function pinIn(start: number, value: string, after: string): Finding | undefined {
  const digits = /^\d{3,8}(?=!*$)/.exec(value)?.[0];
  return digits && !NOT_PIN.test(after) ? findingOf(start, digits, 'pin', false) : undefined;
}

const isToken = (value: string, { link }: Cue): boolean =>
  /^[!-~]+$/.test(value) &&
  /\d/.test(value) &&
  /[A-Za-z]/.test(value) &&
  value.length >= (link === 'beside' ? 16 : 8);

function isPassword(value: string, { link, isParticular }: Cue, isQuoted: boolean, after: string): boolean {
  if (value.length < 4) return false;
  const isOdd = /\d|[!@#$%^&*+=~].|.[@#$%^&*+=~]/.test(value) && !/\s/.test(value);
  if (link === 'beside') return isOdd && value.length >= 6 && /\d/.test(value);
  if (isOdd || link === 'assigned') return true;
  if (isQuoted) return !/\s/.test(value) || isParticular || !value.split(/\s+/).some(isSaid);
  const isWord = /^[\p{L}_-]+!?$/u.test(value) && !isDescribing(value.replace(/!$/, ''));
  return isWord && isParticular && CLAUSE_END.test(after);
}

/** Several words that make no sentence. */
function phraseAt(at: number, rest: string): Finding | undefined {
  const phrase = /^\p{Ll}{3,12}(?: \p{Ll}{3,12}){3,23}(?=[.,]?(?:$|[\r\n])|[.,] )/u.exec(rest)?.[0];
  const words = phrase?.split(' ') ?? [];
  if (!phrase || words.some(isJoining) || words.slice(0, 2).some(isDescribing)) return undefined;
  return words.filter(isSaid).length > 1 ? undefined : findingOf(at, phrase, 'password', false);
}
