import { type Finding, findingOf, lineBefore } from './finding.ts';

const DIGITS =
  /\d{4}(?:\d{9,15}|([ \u00a0\u202f-])(?:\d{4}\1\d{4}\1\d{4}(?:\1\d{3})?|\d{6}\1\d{4,5}))(?![\dA-Za-z_])/g;

/** Each network's first digits and lengths. */
const ISSUED = [
  /^4(\d{12}|\d{15}|\d{18})$/, // Visa
  /^(5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}$/, // Mastercard
  /^3[47]\d{13}$/, // American Express
  /^3(0[0-5]|[689]\d)\d{11}$/, // Diners Club
  /^(220[0-4]|35[2-8]\d|6011|64[4-9]\d|6[25]\d\d|5018|5020|5038|5893|6304|6759|676[1-3])\d{12,15}$/, // Mir, JCB, Discover, UnionPay, Maestro
];

const CARD_WORD = /card|visa|amex|\bcc\b|\bpan\b|maestro|unionpay|карт|卡|银联/i;
const OTHER_NUMBER =
  /(?:(?:\b|_)(?:id|order|invoice|tracking|ticket|phone|tel|imei|iban|serial|ref|reference|timestamp|ts|seed|isbn|sku)|[a-z]Id|заказа?|трек|тел(?:ефона?)?|накладн\S+|订单|单号|电话|编号)(?:[\s"':=：#№.号是为-]|number|no|is|номер)*$/i;
/** It goes on from a word, a longer number, a fraction or an address. */
const JOINED_BEFORE = /(?:[\dA-Za-z_+/]|\d[.,]|\w-)$(?<!\\[nrt])/;
const JOINED_AFTER = /^(?:\.\d|-\w|\.[a-z]{2,4}\b|@)/;

export function findCards(text: string): Finding[] {
  const findings: Finding[] = [];
  const search = new RegExp(DIGITS);
  for (let match = search.exec(text); match; match = search.exec(text)) {
    // Three more digits may be the security code.
    const value = [match[0], ...(match[1] ? [match[0].slice(0, 19)] : [])].find(isCardNumber);
    const finding = value && judged(text, match.index, value);
    if (finding) findings.push(finding);
    search.lastIndex = finding ? finding.end : match.index + (match[1] ? 5 : match[0].length);
  }
  return findings;
}

function judged(text: string, start: number, value: string): Finding | undefined {
  const before = lineBefore(text, start, 40);
  const after = text.slice(start + value.length, start + value.length + 8);
  if (JOINED_BEFORE.test(before) || JOINED_AFTER.test(after)) return undefined;
  const isNamed = CARD_WORD.test(before);
  if (OTHER_NUMBER.test(before) && !CARD_WORD.test(before.slice(-16))) return undefined;
  const isGrouped = /\D/.test(value);
  const isPartOfMore = isGrouped && (/\b[A-Z\d]{4} $/.test(before) || /^ \d{4}(?!\/)/.test(after));
  if (!isNamed && (isPartOfMore || (!isGrouped && ![15, 16].includes(value.length)))) return undefined;
  const isExample = /test|example|тест|пример|测试/i.test(before);
  return findingOf(start, value, 'card', (isNamed || isGrouped) && !isExample);
}

function isCardNumber(written: string): boolean {
  const digits = written.replace(/\D/g, '');
  return ISSUED.some((issued) => issued.test(digits)) && passesLuhn(digits);
}

function passesLuhn(digits: string): boolean {
  const weighted = [...digits].reverse().map((digit, at) => Number(digit) * (1 + (at % 2)));
  return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}
