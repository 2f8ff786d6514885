import type { z } from 'zod';
import { CrewfoldError } from './errors.ts';

/** What a caller gave, checked. The error names each field at fault. */
export function parsed<Schema extends z.ZodType>(schema: Schema, given: unknown): z.output<Schema> {
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) =>
    [path.join('.'), message].filter(Boolean).join(': '),
  );
  throw new CrewfoldError('usage', 'bad-input', `${faults.join('; ')}.`);
}
