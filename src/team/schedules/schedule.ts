import { CronPattern } from 'croner';
import { z } from 'zod';
import { messageOf } from '../../engine/errors.ts';
import { defineCollection, type Finding, type ItemOf } from '../../engine/views/collection.ts';
import { DateText } from '../../engine/views/dates.ts';
import { TimeZone } from '../settings/time-zone.ts';
import { runsWithinAMinute } from './times.ts';

export const CronLine = z.string().transform((written, context) => {
  const line = written.trim().replace(/\s+/g, ' ');
  try {
    new CronPattern(line);
    return line;
  } catch (error) {
    const cause = messageOf(error).replace(/^CronPattern: |\.$/g, '');
    const message = `use minute, hour, day, month and weekday, as in "30 9 * * 1-5" (${cause})`;
    context.addIssue({ code: 'custom', message, params: { code: 'cron-invalid' } });
    return z.NEVER;
  }
});

export const Schedule = z
  .object({
    agent: z.string().trim().describe('The id of the agent whose turn it starts.'),
    cron: CronLine.optional().describe('When it repeats, such as `30 9 * * 1-5`. Give this or `at`.'),
    at: DateText.optional().describe('When it fires once, such as `2025-03-14 09:30`. Give this or `cron`.'),
    timezone: TimeZone.optional().describe(
      "The time zone of `cron` and `at`. By default the team's, else the host's.",
    ),
    channel: z
      .string()
      .trim()
      .optional()
      .describe('A channel to post its result in. Its keeper is woken in place of `agent`.'),
    enabled: z.boolean().default(true).describe('Whether it fires.'),
  })
  .describe('Starts turns by time. The body is the prompt.');

export const schedules = defineCollection({
  glob: 'schedules/*.md',
  schema: Schedule,
  search: { id: 2, agent: 1, body: 1 },
  check: ({ cron, at, body, ...others }) => {
    const findings: Finding[] = [];
    const field = Object.keys(others).find((key) => /^(tz|zone|cron[_-]?tz)$/i.test(key));
    if (field && !others.timezone) {
      const message = `${field} is not read, so the times would be another zone's; rename it to timezone`;
      findings.push({ field, severity: 'error', code: 'field-misspelt', message });
    }
    if (cron === undefined && at === undefined) {
      const message = 'the schedule has no time; add cron to repeat it, or at to fire it once';
      findings.push({ field: 'cron', severity: 'error', code: 'field-missing', message });
    }
    if (cron !== undefined && at !== undefined) {
      const message = 'both cron and at are set; keep cron to repeat it, or at to fire it once';
      findings.push({ field: 'at', severity: 'error', code: 'field-conflict', message });
    }
    if (cron !== undefined && runsWithinAMinute(cron)) {
      const message =
        'cron starts with a field for seconds, and fires more than once a minute; five fields start with the minute';
      findings.push({ field: 'cron', severity: 'warning', code: 'cron-frequent', message });
    }
    if (body === '') {
      const message = 'the schedule has no prompt; write what the agent should do below the fields';
      findings.push({ severity: 'warning', code: 'body-empty', message });
    }
    return findings;
  },
});

export type Schedule = ItemOf<typeof schedules>;
