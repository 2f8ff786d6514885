import { expect, test } from 'vitest';
import { doubtAbout } from '../../../src/team/schedules/faults.ts';
import { nextAfter, tally, timesFrom } from '../../../src/team/schedules/times.ts';
import { atFrom } from '../../../src/team/schedules/typed-time.ts';
import { exactText } from '../../../src/team/schedules/wall-clock.ts';
import { lateInWords, ruleInWords, timeInWords } from '../../../src/team/schedules/words.ts';

const [BERLIN, LORD_HOWE] = ['Europe/Berlin', 'Australia/Lord_Howe'];
const [SPRING, AUTUMN] = ['2027-03-28T01:40+01:00', '2027-10-31T01:40+02:00'];
const NOW = Date.parse('2027-01-04T18:00+01:00');

test.each([
  ['30 2 * * *', BERLIN, SPRING, '03-28 03:00+02:00, 03-29 02:30+02:00'],
  ['30 2 * * *', BERLIN, AUTUMN, '10-31 02:30+02:00, 11-01 02:30+01:00'],
  ['30 2 * * *', BERLIN, '2027-10-31T02:10+01:00', '11-01 02:30+01:00'],
  ['30 2,14 * * *', BERLIN, SPRING, '03-28 03:00+02:00, 03-28 14:30+02:00'],
  ['30 */2 * * *', BERLIN, AUTUMN, '10-31 02:30+02:00, 10-31 04:30+01:00'],
  ['*/15 2 * * *', BERLIN, SPRING, '03-28 03:00+02:00, 03-29 02:00+02:00'],
  ['*/15 * * * *', BERLIN, SPRING, '03-28 01:45+01:00, 03-28 03:00+02:00, 03-28 03:15+02:00'],
  ['*/15 * * * *', BERLIN, '2027-10-31T02:40+02:00', '10-31 02:45+02:00, 10-31 02:00+01:00'],
  ['15 2 * * *', LORD_HOWE, '2027-10-03T01:00+10:30', '10-03 02:30+11:00, 10-04 02:15+11:00'],
  ['45 1 * * *', LORD_HOWE, '2027-04-04T01:00+11:00', '04-04 01:45+11:00, 04-05 01:45+10:30'],
  ['30 23 * * 6', 'America/Nuuk', '2027-03-27T12:00-02:00', '03-28 00:00-01:00, 04-03 23:30-01:00'],
])('"%s" in %s after %s runs at %s', (cron, zone, after, expected) => {
  const times = timesFrom(
    { cron, zone },
    nextAfter({ cron, zone }, Date.parse(after)),
    expected.split(',').length,
  );
  expect(times.map((time) => exactText(time, zone).slice(5)).join(', ')).toBe(expected);
});

test('a year away from a line that runs each second finds the newest time without counting them all', () => {
  const found = tally({ cron: '* * 9 * * *', zone: BERLIN }, Date.parse('2026-01-04T09:00+01:00'), NOW);
  expect(found && lateInWords(found, BERLIN)).toBe(
    'Monday 4 January 2027 at 09:59:59 (Europe/Berlin); more than 1000 earlier times were skipped',
  );
});

test.each([
  [{ at: '2027-03-28T02:30:00' }, 'time-skipped'],
  [{ at: '2027-10-31T02:30:00' }, 'time-ambiguous'],
  [{ at: '2027-10-31T02:30:00+01:00' }, undefined],
  [{ at: '2027-10-31' }, 'time-missing'],
  [{ cron: '0 9 30 2 *' }, 'cron-never'],
  [{ cron: '0 9 29 2 *' }, undefined],
])('%j is doubted as %s', (rule, code) => {
  expect(doubtAbout({ ...rule, zone: BERLIN }, NOW)?.code).toBe(code);
});

test.each([
  ['18:30', '2027-01-04 18:30'],
  ['9am', '2027-01-05 09:00'],
  ['Tomorrow at 7:15 PM', '2027-01-05 19:15'],
  ['Friday 9am', '2027-01-08 09:00'],
  ['on sun at 20:00', '2027-01-10 20:00'],
  ['monday 20:00', '2027-01-04 20:00'],
  ['monday 9:00', '2027-01-11 09:00'],
  ['today 9:00', '2027-01-04 09:00'],
  ['in 1h 30min', '2027-01-04 19:30+01:00'],
  ['14 March 2027 9:30', '2027-03-14 09:30'],
  ['2027-03-14T09:30:00Z', '2027-03-14 09:30Z'],
])('"%s" is written as %s', (typed, written) => {
  expect(atFrom(typed, BERLIN, NOW)).toBe(written);
});

test.each([
  'in 2 months',
  'tomorrow',
  'soon',
  'tomorrow friday 9am',
  'next friday 9am',
  '25:00',
  '03/04/2027 09:00',
  '',
])('"%s" is refused', (typed) => {
  expect(() => atFrom(typed, BERLIN, NOW)).toThrow(/^at is .*write/);
});

test.each([
  ['2027-01-05T09:00+01:00', 'tomorrow at 09:00, in 15 hours'],
  ['2027-01-04T17:59+01:00', 'today at 17:59, 1 minute ago'],
  ['2027-01-11T00:00+01:00', 'Monday 11 January 2027 at 00:00, in 6 days'],
])('%s is told as "%s"', (time, words) => {
  expect(timeInWords(Date.parse(time), BERLIN, NOW)).toBe(words);
});

test.each([
  ['30 9 * * 1-5', 'At 09:30, Monday through Friday'],
  ['0 9,17 * * *', 'At 09:00 and 17:00, every day'],
  ['0 9 * * 5#L', 'At 09:00, on the last Friday of the month'],
])('"%s" is told as "%s"', async (cron, words) => {
  expect(await ruleInWords({ cron, zone: BERLIN })).toBe(words);
});
