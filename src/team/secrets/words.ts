const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** Words that go on with a sentence, and so are no part of a password. */
const JOINING =
  setOf(`a an the and or but if so as at by for from in into of on to with without not no is are was be
  been has have had it its this that these those my your our their his her i you we they what which who when where how
  too very still also just only always never now then there here same than can must should will would may
  и в во на не нет да а но или от для из по с со у к это тот та же как что кто где мой твой ваш наш его её ее их я ты вы
  мы он она был была будет уже ещё еще очень слишком там тут здесь`);

/** What is said about a password, and what a form or a program has in place of one. */
const SAID =
  setOf(`weak strong long short wrong right correct incorrect invalid valid safe unsafe secure insecure good bad
  fine ok okay old new easy hard simple complex empty blank unknown lost forgotten stolen broken hidden gone set unset
  reset sent shown known kept written taken given chosen different similar unique random private public secret
  important necessary mandatory optional enough ready temporary permanent sensitive case-sensitive common obvious
  better worse best stronger weaker longer shorter safer below above elsewhere somewhere inside online offline out up
  down over due dead fresh stale clear plain plaintext cleartext text rubbish garbage junk crap awful great perfect
  mine yours ours theirs something nothing anything everything whatever today tomorrow yesterday again later soon
  yes none null nil undefined true false string str number int integer boolean bool bytes any object varchar char hash
  password passwords passwd pass pwd passphrase token key value input field default auto n/a tbd todo ask
  bcrypt scrypt argon2 argon2id pbkdf2 md5 sha1 sha256 sha-256 sha512 base64 utf-8 utf8 2fa mfa oauth2 aes-256 aes256
  1password bitwarden keepass keepassxc lastpass keychain vault
  пароль строка секрет прежний забыл забыла забыт истёк истек верен неверен сброшен скрыт пуст нужен обязателен
  да нету ниже выше дома внутри спроси уточнить`);

/** Participles, adverbs and adjectives, by their endings. */
const DESCRIBING =
  /[a-z]{2}(?:ed|ing|ly|[ai]ble|less|ful|ous|ive|ical|tion|ment|ness|ity)$|-(?:proof|free|only|safe|specific)$|[а-я]{2}(?:ый|ий|ой|ая|ое|ые|ён|ен|ан|ся|ть|ет|ит|ел|ил|ал)$/;

export const isJoining = (word: string): boolean => JOINING.has(word.toLowerCase());

export const isSaid = (word: string): boolean => isJoining(word) || SAID.has(word.toLowerCase());

export const isDescribing = (word: string): boolean => DESCRIBING.test(word.toLowerCase());
