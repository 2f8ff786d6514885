import type { Remembered } from './remembered.ts';

const SHOWN_CHARACTERS = 200;
const VERBS = { remembered: 'Remembered', changed: 'Changed', forgot: 'Forgot' };

export function shortened(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  return line.length > SHOWN_CHARACTERS ? `${line.slice(0, SHOWN_CHARACTERS).toWellFormed()}…` : line;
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
