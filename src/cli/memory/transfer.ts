import { writeFile } from 'node:fs/promises';
import { extname, relative, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { CrewfoldError, codeOf } from '../../engine/errors.ts';
import { diskError } from '../../engine/files/disk-errors.ts';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { undoHint } from '../commands/bots.ts';
import { Door } from '../door.ts';
import { counted, print, tell } from '../terminal.ts';

const FORMATS = ['md', 'json', 'zip'];
const MOST_LISTED = 50;
const KINDS = {
  markdown: 'a Markdown file',
  'claude-memory': 'a memory folder',
  obsidian: 'a folder of notes',
  avibe: 'a bot folder',
  export: 'an export',
};

export function transferCommands(_program: Command, memory: Command): void {
  memory
    .command('export')
    .description('write out the whole memory, private facts too')
    .addOption(new Option('--format <format>', "by default the file's ending, or else md").choices(FORMATS))
    .option('--out <file>', 'in place of standard output')
    .option('--force', 'replace that file')
    .action(async ({ format: asked, out, force }, command) => {
      const door = new Door(command);
      const format = asked ?? (out === undefined ? (door.json ? 'json' : 'md') : formatOf(out));
      if (format === 'zip' && out === undefined)
        throw new CrewfoldError('usage', 'no-out', 'A zip needs a file: add `--out memory.zip`.');
      if (out !== undefined && !relative(door.location.root, resolve(out)).startsWith('..')) {
        const message =
          'An export has the private facts too, so it cannot go in the data folder, which agents read.';
        throw new CrewfoldError('usage', 'out-in-data', message);
      }
      const { content, ...result } = await door.get<ResultOf<'exportMemory'>>('memory/export', { format });
      for (const { from, reason } of result.leftOut) tell(`Left out ${from}. ${reason}`);
      if (out !== undefined) {
        await save(out, Buffer.from(content, format === 'zip' ? 'base64' : 'utf8'), force);
        door.show(
          { ...result, out: resolve(out) },
          () => `Exported ${counted(result.files, 'file')} to ${out}.`,
        );
      } else if (door.json && format === 'md') door.show({ ...result, content }, () => content);
      else if (process.stdout.isTTY) print(content);
      else process.stdout.write(content);
    });

  memory
    .command('import')
    .description('import facts; nothing is replaced, and nothing comes twice')
    .argument('<path>', 'a MEMORY.md or CLAUDE.md, an Obsidian folder, an Avibe bot folder, or an export')
    .option('--dry-run', 'only say what would be imported')
    .option('--agent <id>', 'make them private to this agent')
    .option('--shared', "share a bot folder's facts, which are private by default")
    .option('--group <group>', 'put them all in this group')
    .action(async (path: string, { dryRun, agent, shared, group }, command) => {
      const door = new Door(command);
      const input = { path: resolve(path), dryRun, agent, shared, group };
      const result = await door.post<ResultOf<'importMemory'>>('memory/import', input);
      door.show(result, () => reportOf(result, dryRun));
    });
}

function formatOf(out: string): string {
  const ending = extname(out).slice(1).toLowerCase().replace('markdown', 'md');
  if (FORMATS.includes(ending)) return ending;
  throw new CrewfoldError('usage', 'no-format', `End ${out} in .md, .json or .zip, or give --format.`);
}

async function save(out: string, bytes: Buffer, force: boolean): Promise<void> {
  try {
    if (force) await (await import('write-file-atomic')).default(out, bytes);
    else await writeFile(out, bytes, { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw diskError('write', out, error);
    throw new CrewfoldError('conflict', 'file-exists', `${out} exists. Choose another name, or add --force.`);
  }
}

function reportOf(result: ResultOf<'importMemory'>, dryRun: boolean): string {
  const { kind, added, same, skipped, commit } = result;
  const listed = dryRun ? added : added.slice(0, MOST_LISTED);
  return [
    ...listed.map(({ from, path }) => (from === path ? path : `${from} → ${path}`)),
    ...(added.length > listed.length ? [`and ${added.length - listed.length} more`] : []),
    ...skipped.map(({ from, reason }) => `Skipped ${from}. ${reason}`),
    `${dryRun ? 'Would import' : 'Imported'} ${counted(added.length, kind === 'export' ? 'file' : 'fact')} from ${KINDS[kind]}` +
      `${result.private && added.length > 0 ? `, private to ${result.private}` : ''}` +
      `${same.length > 0 ? `; ${same.length} here already, whose fields and privacy stay as they are` : ''}.${undoHint(commit)}`,
  ].join('\n');
}
