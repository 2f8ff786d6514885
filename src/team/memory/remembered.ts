import { z } from 'zod';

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

const SHOWN_CHARACTERS = 200;
const VERBS = { remembered: 'Remembered', changed: 'Changed', forgot: 'Forgot' };

function shortened(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  return line.length > SHOWN_CHARACTERS ? `${line.slice(0, SHOWN_CHARACTERS).toWellFormed()}…` : line;
}

/** What may stand where other agents can read it. */
export function forTheRecord({ id, text, replaced, ...rest }: Remembered): Remembered {
  return rest.private ? rest : { ...rest, id, text: text && shortened(text), replaced };
}

/** Safe to paste into a shell, whatever the file is called. */
export const asArgument = (id: string): string =>
  /^[\p{L}\p{M}\p{N}_./-]+$/u.test(id) ? id : `'${id.replaceAll("'", "'\\''")}'`;

export function rememberedLine({ action, id, text, commit, ...it }: Remembered): string {
  const yes = id ? `crewfold memory yes ${asArgument(id)}` : 'crewfold memory list --waiting';
  const notes = [
    it.private && text !== undefined && 'private',
    it.outside && 'after reading outside content',
    it.replaced && `replaces ${it.replaced}`,
    it.waiting && `waits for your yes: \`${yes}\``,
    commit && `undo: \`crewfold undo ${commit.slice(0, 10)}\``,
  ].filter(Boolean);
  const what = text === undefined ? 'a private fact' : shortened(text);
  return `${VERBS[action]}: ${what}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`;
}
