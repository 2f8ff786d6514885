const UNITS: [name: RegExp, seconds: number][] = [
  [/^s(ec(ond)?s?)?$/, 1],
  [/^m(in(ute)?s?)?$/, 60],
  [/^h((ou)?rs?|ourly)?$/, 3600],
  [/^d(ays?|aily)?$/, 86_400],
  [/^w(eeks?|eekly)?$/, 604_800],
];

const PART = /(\d+(?:\.\d+)?)? ?([a-z]+) ?/g;

/** Of `90s`, `5 minutes`, `1h30m` or `daily`. A bare number has none, since it could be in any unit. */
export function secondsIn(written: string): number {
  const text = written.normalize('NFKC').toLowerCase().trim().replace(/\s+/g, ' ');
  if (text === '' || text.length > 40 || text.replace(PART, '') !== '') return Number.NaN;
  let seconds = 0;
  for (const [, count = 1, unit = ''] of text.matchAll(PART))
    seconds += Number(count) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? Number.NaN);
  return seconds;
}
