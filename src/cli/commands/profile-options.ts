import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command, OptionValues } from 'commander';
import { CrewfoldError } from '../../engine/errors.ts';
import { diskError } from '../../engine/files/disk-errors.ts';

/** What is no number stays text, for the action to refuse by name. */
const number = (typed: string) => (/^\d+$/.test(typed.trim()) ? Number(typed) : typed);
const list = (typed: string) => typed.split(/,(?![^(]*\))/).flatMap((entry) => entry.trim() || []);
const REMOVABLE = ['tools', 'skills', 'brains', 'machines', 'model', 'effort', 'policy', 'budget'];

export const withLooks = (command: Command): Command =>
  command
    .option('--description <text>', 'what it is for')
    .option('--color <color>', 'such as teal or #336699')
    .option('--shape <shape>', 'such as circle, star or flower')
    .option('--emoji <emoji>', 'in place of a shape')
    .option('--initiative <level>', 'how much it does unasked in the background: 0, 1 or 2', number);

export const withProfile = (command: Command): Command =>
  withLooks(command)
    .option('--picture <file>', 'a PNG, JPEG or WebP picture of up to 10 MB')
    .option('--instructions <text>', 'all of its instructions')
    .option('--instructions-file <file>', 'the same, from a file')
    .option('--tools <a,b>', 'the only tools that it may use', list)
    .option('--skills <a,b>', 'the only skills that it may load', list)
    .option('--brains <a,b>', 'who thinks for it, in order of preference', list)
    .option('--machines <a,b>', 'the only devices that it may run on', list)
    .option('--model <name>', 'the model to ask its brain for')
    .option('--effort <level>', 'such as low or high')
    .option('--policy <profile>', 'standard, ask or read-only')
    .option('--budget <runs>', 'background runs a day', number);

export const withUnset = (command: Command): Command =>
  command.option('--unset <a,b>', `remove fields, of: ${REMOVABLE.join(', ')}`, list);

/** The input of an action, from those options. */
export function profileFrom({
  picture,
  instructionsFile,
  unset = [],
  ...fields
}: OptionValues): Record<string, unknown> {
  const other = unset.find((field: string) => !REMOVABLE.includes(field));
  if (other)
    throw new CrewfoldError('usage', 'bad-input', `--unset takes ${REMOVABLE.join(', ')}, and not ${other}.`);
  return {
    ...Object.fromEntries(unset.map((field: string) => [field, null])),
    ...fields,
    ...(picture && { picture: resolve(picture) }),
    ...(instructionsFile && { instructions: textIn(instructionsFile) }),
  };
}

function textIn(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw diskError('read', file, error);
  }
}
