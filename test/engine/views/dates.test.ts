import { expect, test } from 'vitest';
import { readDate } from '../../../src/engine/views/dates.ts';

test.each([
  ...[
    '2025-03-14',
    '2025/3/14',
    '20250314',
    '14.03.2025',
    '14/03/2025',
    '3/14/2025',
    '14-Mar-2025',
    '2025年3月14日',
  ]
    .concat('March 14th, 2025', 'Friday, 14 March 2025', '14 марта 2025 г.', '２０２５-０３-１４')
    .map((text) => [text, '2025-03-14']),
  ['01.02.2025', '2025-02-01'],
  ['02/02/2025', '2025-02-02'],
  ['2025-03-14 9:30', '2025-03-14T09:30:00'],
  ['2025-03-14T09:30:15.250Z', '2025-03-14T09:30:15.250Z'],
  ['2025-03-14 09:30:00 +0300', '2025-03-14T09:30:00+03:00'],
  ['2025-03-14T09:30:00-00:00', '2025-03-14T09:30:00Z'],
  ['March 14, 2025 at 12:05 AM', '2025-03-14T00:05:00'],
  ['14 August 2025 9pm', '2025-08-14T21:00:00'],
  ['Fri, 14 Mar 2025 09:30:00 GMT', '2025-03-14T09:30:00Z'],
  ['1741944600', '2025-03-14T09:30:00.000Z'],
])('%s is read as %s', (text, iso) => {
  expect(readDate(text as string)).toEqual({ iso });
});

test.each([
  'tomorrow',
  '2025-02-30',
  '2025-13-01',
  '14.03.25',
  '2025',
  '2025-03-14 25:00',
  '2025-03-14 9:30 EST',
  '',
])('"%s" is no date', (text) => expect(readDate(text)).toMatchObject({ code: 'date-invalid' }));

test('a date with two meanings is refused, and both are named', () => {
  expect(readDate('01/02/2025')).toEqual({
    code: 'date-ambiguous',
    advice: expect.stringContaining('2025-01-02 or 2025-02-01'),
  });
});
