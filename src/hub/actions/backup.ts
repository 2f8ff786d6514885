import { z } from 'zod';
import { CrewfoldError } from '../../engine/errors.ts';
import { type Action, defineAction } from './action.ts';

const UNIT_MS: Record<string, number> = { s: 1e3, m: 6e4, h: 36e5, d: 864e5 };

const Interval = z
  .string()
  .regex(/^[1-9]\d{0,5}[smhd]$/, 'use a number and s, m, h or d, such as 30m')
  .describe('Such as `30m`, `6h` or `1d`.');

const millisecondsIn = (interval: string) =>
  Number.parseInt(interval, 10) * (UNIT_MS[interval.slice(-1)] ?? 0);

export const backup = defineAction({
  method: 'POST',
  route: 'backup',
  summary: 'Push the history to a git remote, and set or stop the timer that does so.',
  input: z.strictObject({
    remote: z.string().optional().describe("A URL, a path or a git remote's name. By default the last one."),
    every: Interval.optional(),
    off: z.boolean().optional().describe('Stop the timer, and push nothing.'),
  }),
  output: z.object({
    remote: z.string().nullable().describe('Without its credentials.'),
    everySeconds: z.number().nullable(),
    commit: z.string().nullable().describe('The last commit that was pushed.'),
  }),
  async run(hub, { remote, every, off }, { signal }) {
    if (off && (remote ?? every) !== undefined)
      throw new CrewfoldError('usage', 'bad-input', '--off takes neither a remote nor --every.');
    const backups = await hub.backups();
    return off
      ? backups.stopTimer()
      : backups.run({ remote, everyMs: every ? millisecondsIn(every) : undefined }, signal);
  },
});

export const backupActions: readonly Action[] = [backup];
