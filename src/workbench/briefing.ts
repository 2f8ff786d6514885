import type { Bounds } from './files/bounds.ts';
import { readText } from './files/text-file.ts';
import { NO_SANDBOX } from './sandbox/choose.ts';
import { shortened } from './tool.ts';
import type { Scope } from './workbench.ts';

const NOTES = ['AGENTS.md', 'CLAUDE.md'];
const MOST_CHARACTERS = 16_000;

const HELD =
  'Commands run in a sandbox that shows those folders and the installed programs. Their HOME and temporary folder ' +
  "are the task's own and vanish with it, so keep nothing there that the user should get. A repository's hooks " +
  'and config are read-only; committing works.';

export async function briefingFor(bounds: Bounds, scope: Scope, isSandboxed: boolean): Promise<string> {
  const [folder, ...outputs] = bounds.roots;
  const network = scope.network ? 'Commands reach the network.' : 'Commands have no network unless you ask.';
  const rules = [
    `You work in ${folder}, and relative paths start there.`,
    outputs.length > 0 && `You may also use ${outputs.join(' and ')}.`,
    'The file tools reach nothing else.',
    !scope.write && 'This task only reads: you can change no file and run no command.',
    scope.write && (isSandboxed ? `${HELD} ${network}` : `${NO_SANDBOX} Prefer the file tools.`),
    scope.write && "To push, deploy, send or delete anything elsewhere, ask with the bash tool's `needs`.",
  ];
  return [rules.filter(Boolean).join(' '), ...(await notesOf(bounds))].join('\n\n');
}

/** One that is missing, unreadable, a link to elsewhere or a copy of the other is left out. */
async function notesOf(bounds: Bounds): Promise<string[]> {
  const notes = new Map<string, string>();
  for (const name of NOTES) {
    const text = (await readText(bounds, name).catch(() => undefined))?.text.trim();
    if (!text || notes.has(text)) continue;
    const shown = shortened(text, MOST_CHARACTERS);
    const rest = shown === text ? '' : '\n[It goes on. Read the file for the rest.]';
    notes.set(text, `The folder's ${name} says:\n\n${shown.replaceAll('\r\n', '\n')}${rest}`);
  }
  return [...notes.values()];
}
