import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tempFolder } from '../harness/cleanup.ts';
import { run, withPath } from '../harness/program.ts';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

const PROGRAMS = ['library', 'bare-watcher', 'index-everything'] as const;

/** The path of each built program. */
export type Build = Record<'cli' | (typeof PROGRAMS)[number], string>;

/**
 * Builds apart from `dist/`, which may be rebuilt during a run, and below `node_modules`, where the dependencies
 * are found. The baselines are built too, so that none of them pays for compiling TypeScript at its start.
 */
export async function build(): Promise<Build> {
  const out = tempFolder(join(REPOSITORY, 'node_modules/.cache'));
  writeFileSync(join(out, 'package.json'), '{ "type": "module" }');
  const tsdown = (folder: string, ...args: string[]) =>
    run([process.execPath, 'node_modules/.bin/tsdown', ...args, '--no-dts', '-d', join(out, folder)], {
      ...withPath(),
      cwd: REPOSITORY,
    });
  await tsdown('dist');
  await tsdown('programs', '--no-config', ...PROGRAMS.map((name) => `bench/programs/${name}.ts`));
  const programs = PROGRAMS.map((name) => [name, join(out, 'programs', `${name}.mjs`)]);
  return { cli: join(out, 'dist/cli.js'), ...Object.fromEntries(programs) };
}
