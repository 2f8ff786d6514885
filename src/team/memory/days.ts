import { z } from 'zod';
import { type DateReading, readDate } from '../../engine/views/dates.ts';

/** As `readDate`, and a month or a year alone stands for its first day. */
export function readDay(text: string): DateReading {
  const exact = readDate(text);
  if ('iso' in exact || exact.code === 'date-ambiguous') return exact;
  const [, year, month = '1'] = /^(\d{4})(?:\s*[-./年]\s*(\d\d?)月?|年)?$/.exec(text.trim()) ?? [];
  const isMonth = /^(?:\p{L}+[.,]?\s+|\d\d?[./])\d{4}(?!\d)/u.test(text.trim());
  const first = year ? `${year}-${month}-1` : isMonth && `1.${text.trim().replace('/', '.')}`;
  const reading = first ? readDate(first) : exact;
  return 'iso' in reading ? reading : exact;
}

export const Day = z.string().transform((text, context) => {
  const reading = readDay(text);
  if ('iso' in reading) return reading.iso;
  context.addIssue({ code: 'custom', message: reading.advice, params: { code: reading.code } });
  return z.NEVER;
});
