import { z } from 'zod';

/** An IANA name, in any letter case. */
export const TimeZone = z.string().transform((written, context) => {
  const name = written.trim().replaceAll(' ', '_');
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
    // Runtimes differ on which alias they prefer, so only the letter case is taken from them.
    return known.toLowerCase() === name.toLowerCase() ? known : name;
  } catch {
    const message = 'use a name such as Europe/Berlin, Asia/Shanghai or UTC';
    context.addIssue({ code: 'custom', message, params: { code: 'timezone-unknown' } });
    return z.NEVER;
  }
});
