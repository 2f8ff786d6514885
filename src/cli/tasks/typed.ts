import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { CrewfoldError } from '../../engine/errors.ts';

const LIKE_AN_OPTION = /^(?:--[a-z][\w-]*(?:=.*)?|-[a-z])$/is;

/** A prompt may start with a dash, as a list does. Only what has the shape of an option is taken for one. */
export function withPrompt(command: Command): Command {
  return command
    .argument('<prompt...>', 'what to do, or - to read it from standard input')
    .allowUnknownOption()
    .hook('preAction', () => {
      const end = process.argv.indexOf('--');
      const literal = end === -1 ? [] : process.argv.slice(end + 1);
      const stray = command.args.find((word) => LIKE_AN_OPTION.test(word) && !literal.includes(word));
      if (stray) command.error(`error: unknown option '${stray}'; if that is the prompt, put -- before it`);
    });
}

export async function promptOf(words: string[]): Promise<string> {
  return words.join(' ') === '-' ? readAll(process.stdin) : words.join(' ');
}

/** The hub has another current folder, and a `~` in quotes gets past the shell. */
export function folderOf(typed: string): string {
  // As from a script's variable that was never set, which must not come to mean the current folder.
  if (!typed.trim()) throw new CrewfoldError('usage', 'bad-input', 'The working folder is empty. Name one.');
  return resolve(typed.replace(/^~(?=$|[\\/])/, homedir));
}

export const timeoutOption = (otherwise: string): Option =>
  new Option('--timeout <seconds>', `0 for none (default: ${otherwise})`).argParser((typed) => {
    if (/^\d+(?:\.\d+)?$/.test(typed.trim())) return Number(typed);
    throw new InvalidArgumentError('Use a number of seconds, or 0 for none.');
  });

/** An empty one, as from a variable that was never set, must not come to mean everyone. */
export const ownerOption = (description: string): Option =>
  new Option('--owner <id>', description).argParser((typed) => {
    if (typed.trim()) return typed.trim();
    throw new InvalidArgumentError("Use an agent's id, or none.");
  });
