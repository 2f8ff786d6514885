import { monthOf, readDate } from '../../../engine/views/dates.ts';

/** Days as `YYYY-MM-DD`, both included. */
export interface Period {
  from: string;
  to: string;
  /** No year was given, so this is the latest such time, and earlier years may be meant. */
  isYearly?: boolean;
  /** The words that named it, as `plainOf` gives them. */
  words: string;
}

type Span = Omit<Period, 'words'>;
type Reading = (parts: Record<string, string | undefined>, today: string) => Span | undefined;

const DAY_MS = 86_400_000;
export const dayNumberOf = (date: string): number => Date.parse(date.slice(0, 10)) / DAY_MS;
export const dateOf = (day: number): string => new Date(day * DAY_MS).toISOString().slice(0, 10);

const MONTH = String.raw`(?<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?|(?:январ|феврал|апрел|июн|июл|сентябр|октябр|ноябр|декабр)[ьяе]|(?:март|август)[ае]?|ма[йяе])\.?`;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th|-?го)?`;
const YEAR = String.raw`(?<year>(?:19|20)\d\d)(?: (?:год[ау]?|г))?`;
/** "May", "march" and a number are dates only after one of these, or alone. */
const LEAD =
  '(?:^(?=\\S+$)|(?:in|during|of|since|last|this(?! may)|early|late|mid|around|в|с|начале|конце) )';
const HAN_NUMBERS = '一 二 三 四 五 六 七 八 九 十 十一 十二'.split(' ');
const COUNTS = 'one two three four five six seven eight nine ten'.split(' ');
const UNIT = '(?<unit>days?|weeks?|months?|years?|день|дня|дней|недел[а-я]+|месяц[а-я]*|год[ау]?|лет)';

const word = (source: string) => new RegExp(String.raw`(?<![a-zа-я\d])${source}(?![a-zа-я\d])`);

/** The more exact spellings come first. */
const SPELLINGS: [RegExp, Reading][] = [
  [word(String.raw`(?<date>\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})`), numeric],
  [word(`${DAY} (?:of )?${MONTH}(?:,? ?${YEAR})?`), calendar],
  [word(`${MONTH} ${DAY}(?:(?:, ?| )${YEAR})?`), calendar],
  [word(`${MONTH},? (?:of )?${YEAR}`), calendar],
  [word(String.raw`${YEAR}[-/](?<month>\d\d?)`), calendar],
  [word(String.raw`(?<month>\d\d?)[./]${YEAR}`), calendar],
  [
    /(?:(?<year>\d{4}) ?年|(?<last>去年))? ?(?<month>\d\d?|十[一二]?|[一二三四五六七八九]) ?月份?(?: ?(?<day>\d\d?) ?[日号])?/,
    calendar,
  ],
  [word(`${LEAD}${MONTH}(?<last> (?:last year|прошлого года))?`), calendar],
  [word(`${LEAD}${YEAR}`), calendar],
  [/(?<year>\d{4}) ?年/, calendar],
  [word(`(?<count>\\d{1,3}|a|${COUNTS.join('|')})? ?${UNIT} (?:ago|назад)`), relative],
  [word(`(?:last|past|прошл[а-я]+|(?<now>this|это[а-я]+)) ${UNIT}`), relative],
  [word('(?<unit>yesterday|вчера|(?<now>today|сегодня))'), relative],
  [/(?<count>\d{1,3}|[一二两三四五六七八九十]) ?个?(?<unit>[天周月年]|星期)前/, relative],
  [
    /(?:(?<![早晚马])上(?=个?[周星月])|昨(?=天)|去(?=年)|(?<now>[这本]|今(?=[年天])))个?(?<unit>[天周月年]|星期)/,
    relative,
  ],
];

export const plainOf = (text: string): string =>
  text.normalize('NFKC').trim().toLowerCase().replace(/\s+/g, ' ');

/** The day, month or year that a text names, in English, Russian or Chinese. */
export function periodIn(text: string, today: string): Period | undefined {
  const plain = plainOf(text);
  for (const [spelling, read] of SPELLINGS) {
    const found = spelling.exec(plain);
    if (!found) continue;
    const span = read(found.groups ?? {}, today);
    return span && { ...span, words: found[0].trim() };
  }
  return undefined;
}

function numeric({ date = '' }: Parameters<Reading>[0]): Span | undefined {
  const reading = readDate(date);
  return 'iso' in reading ? { from: reading.iso, to: reading.iso } : undefined;
}

function calendar({ year, month, day, last }: Parameters<Reading>[0], today: string): Span | undefined {
  if (month === undefined) return months(Number(year), 1, 12);
  const number = Number(month) || HAN_NUMBERS.indexOf(month) + 1 || monthOf(month);
  if (number < 1 || number > 12) return undefined;
  const spanIn = (year: number) =>
    day ? numeric({ date: `${year}-${number}-${day}` }) : months(year, number, 1);
  const thisYear = Number(today.slice(0, 4));
  if (year || last) return spanIn(year ? Number(year) : thisYear - 1);
  const latest = [spanIn(thisYear), spanIn(thisYear - 1)].find((span) => span && span.from <= today);
  return latest && { ...latest, isYearly: true };
}

function relative({ unit = '', count = '', now }: Parameters<Reading>[0], today: string): Span {
  const back = now
    ? 0
    : Number(count) || Math.max(0, COUNTS.indexOf(count), HAN_NUMBERS.indexOf(count.replace('两', '二'))) + 1;
  const [year = 0, month = 0] = today.split('-').map(Number);
  if (/^(?:year|год|лет|年)/.test(unit)) return months(year - back, 1, 12);
  if (/^(?:month|мес|月)/.test(unit)) return months(year, month - back, 1);
  const day = dayNumberOf(today);
  if (!/^(?:week|нед|周|星)/.test(unit)) return { from: dateOf(day - back), to: dateOf(day - back) };
  // Day 4 was a Monday.
  const monday = day - ((day - 4) % 7) - 7 * back;
  return { from: dateOf(monday), to: dateOf(monday + 6) };
}

function months(year: number, first: number, count: number): Span {
  const start = (month: number) => Date.UTC(year, month - 1, 1) / DAY_MS;
  return { from: dateOf(start(first)), to: dateOf(start(first + count) - 1) };
}
