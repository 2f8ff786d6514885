import { z } from 'zod';
import { shortened } from './remembered-line.ts';

/** One change to the memory, as the user is told of it. */
export const Remembered = z.object({
  action: z.enum(['remembered', 'changed', 'forgot']),
  id: z.string().optional().describe('A transcript has neither the id nor the text of a private fact.'),
  text: z.string().optional(),
  private: z.boolean().optional(),
  waiting: z.boolean().optional().describe('It waits for your yes.'),
  outside: z.boolean().optional().describe('Outside content had been read.'),
  replaced: z.string().optional().describe('The id of the fact that is no longer true.'),
  commit: z.string().nullable().describe('`undo` with it reverses this alone. Null on a replica.'),
});
export type Remembered = z.infer<typeof Remembered>;

/** What may stand where other agents can read it. */
export function forTheRecord({ id, text, replaced, ...rest }: Remembered): Remembered {
  return rest.private ? rest : { ...rest, id, text: text && shortened(text), replaced };
}
