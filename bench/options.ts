import { Command, InvalidArgumentError } from 'commander';
import { ROWS } from './rows/rows.ts';

const NAMES = [...Object.keys(ROWS), 'doors'];
const FEWEST_FILES = 100;

export interface Options {
  files: number;
  flat: boolean;
  only: string[];
  json: boolean;
}

export function readOptions(): Options {
  return new Command('npm run bench --')
    .description('Measure Crewfold beside its peers. docs/performance.md has the method.')
    .option('--files <count>', 'how many files to generate', parseCount, 10_000)
    .option('--flat', 'put them all in one folder', false)
    .option('--only <row,row>', 'the rows to measure', parseRows, NAMES)
    .option('--json', 'print the result as JSON', false)
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
    .parse()
    .opts();
}

function parseCount(typed: string): number {
  if (/^\d+$/.test(typed) && Number(typed) >= FEWEST_FILES) return Number(typed);
  throw new InvalidArgumentError(`Use a whole number from ${FEWEST_FILES} up.`);
}

function parseRows(typed: string): string[] {
  const names = typed.split(',');
  if (names.every((name) => NAMES.includes(name))) return names;
  throw new InvalidArgumentError(`The rows are ${NAMES.join(', ')}.`);
}
