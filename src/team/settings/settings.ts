import { z } from 'zod';
import { defineCollection } from '../../engine/views/collection.ts';
import { TimeZone } from './time-zone.ts';

export const SETTINGS_PATH = 'settings.json';
export const FORMAT = 1;
export const DEFAULT_SEATS = 12;

const ids = z.array(z.string().trim()).optional();

/** `3:00`, `3am` or `off`. Gives `HH:MM` or `off`. */
const TidyTime = z
  .union([z.string(), z.number(), z.literal(false)], 'use a time such as 03:00, or off')
  .transform((written, context) => {
    const text = String(written).trim().toLowerCase();
    if (/^(off|false|no|never)$/.test(text)) return 'off';
    const [, hour, minute = '00', half] = /^(\d\d?)(?:[:.]([0-5]\d))? ?(am|pm)?$/.exec(text) ?? [];
    const hours = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour);
    if (Number(hour) <= (half ? 12 : 23)) return `${String(hours).padStart(2, '0')}:${minute}`;
    context.addIssue({ code: 'custom', message: 'use a time such as 03:00, or off' });
    return z.NEVER;
  });

export const Settings = z
  .object({
    format: z
      .int()
      .refine((format) => format === FORMAT, {
        error: `this version of Crewfold reads format ${FORMAT}, so update it if a newer one wrote the folder`,
        params: { code: 'format-unknown' },
      })
      .default(FORMAT)
      .describe("The version of the folder's layout."),
    host: z
      .looseObject({
        device: z.string().trim().describe("The host's device id."),
        term: z.int().min(0).describe('Raised each time that another device takes over.'),
      })
      .optional()
      .describe('The one device that runs turns, fires schedules and commits.'),
    mainBot: z.string().trim().optional().describe('The id of the main bot.'),
    seats: z
      .int()
      .min(1)
      .optional()
      .describe('How many bots there can be, with the main one. By default 12.'),
    pinned: ids.describe('The bots that are listed right after the main one.'),
    archived: ids.describe('The agents that are asleep.'),
    unseated: ids.describe('The agents that have given up their seat, and keep their notes and dialog.'),
    deleted: ids.describe('The built-in agents that were deleted.'),
    tasksAtOnce: z.int().min(1).max(64).optional().describe('How many tasks run at a time. By default 4.'),
    tidyAt: TidyTime.optional().describe(
      'When the memory is tidied each night, or `off`. By default `03:00`.',
    ),
    timezone: TimeZone.optional().describe(
      "The team's time zone, such as `Europe/Berlin`. By default the host's.",
    ),
  })
  .describe('What holds for the whole team, on every device.');

export type Settings = z.output<typeof Settings>;

/** Its one item has the id `settings`. */
export const settings = defineCollection({
  glob: SETTINGS_PATH,
  schema: Settings,
  search: [],
  lenient: ['pinned'],
});
