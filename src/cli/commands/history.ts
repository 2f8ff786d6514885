import type { Command } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { counted, table } from '../terminal.ts';

const SHORT = 8;

export function historyCommands(program: Command): void {
  program.commandsGroup('History:');

  program
    .command('history')
    .description('list who changed what, newest first')
    .argument('[path]', 'only this file or folder')
    .option('--limit <count>', 'at most this many')
    .action(async (path: string | undefined, { limit }, command) => {
      const door = new Door(command);
      const commits = await door.get<ResultOf<'history'>>('history', {
        path: path && door.path(path),
        limit,
      });
      door.show(commits, () => commitTable(commits) || 'No commits.');
    });

  program
    .command('show')
    .description('show what a turn or a commit changed')
    .argument('<turn or commit>')
    .action(async (ref: string, _options, command) => {
      const door = new Door(command);
      door.show(
        await door.get<ResultOf<'show'>>('show', { ref }),
        (it) => `${commitTable(it.commits)}\n\n${patches(it.files)}`,
      );
    });

  program
    .command('diff')
    .description('compare two moments')
    .argument('[path]', 'only this file or folder')
    .option('--from <commit, turn or date>', 'default: the last commit')
    .option('--to <commit, turn or date>', "default: today's files")
    .action(async (path: string | undefined, options, command) => {
      const door = new Door(command);
      const files = await door.get<ResultOf<'diff'>>('diff', { path: path && door.path(path), ...options });
      door.show(files, () => patches(files) || 'No differences.');
    });

  program
    .command('undo')
    .description('reverse a turn or a commit, and keep the work done since')
    .argument('<turn or commit>', 'from `crewfold history`; `last` is the latest turn')
    .option('--dry-run', 'show what would change, and change nothing')
    .action(async (ref: string, { dryRun }, command) => {
      const door = new Door(command);
      door.show(await door.post<ResultOf<'undo'>>('undo', { ref, dryRun }), ({ undone, files, missing }) => {
        const left = missing.map(
          (path) => `${path} is no longer there. If it was moved and changed, it was left alone.`,
        );
        if (files.length > 0)
          return [dryRun ? patches(files) : `Undid ${undone}.\n${changed(files)}`, ...left].join('\n');
        return [
          `Nothing changed: ${undone} left nothing to reverse.`,
          ...(left.length > 0 ? left : ['Conversations are records, and stay.']),
        ].join('\n');
      });
    });

  program
    .command('restore')
    .description('put a file or a folder back as it was')
    .argument('<path>')
    .requiredOption('--at <commit, turn or date>', 'such as 3f2a91c, 2027-03-01 or "2027-03-01 14:30"')
    .action(async (path: string, { at }, command) => {
      const door = new Door(command);
      door.show(
        await door.post<ResultOf<'restore'>>('restore', { path: door.path(path), at }),
        ({ from, files }) =>
          files.length > 0
            ? `Restored from ${from.slice(0, SHORT)}.\n${changed(files)}`
            : `${path} is already as it was then, apart from any ignored files.`,
      );
    });
}

function commitTable(commits: ResultOf<'history'>): string {
  return table(
    commits.map(({ commit, date, author, turn, summary, paths }) => [
      commit.slice(0, SHORT),
      new Date(date).toLocaleString('sv-SE').slice(0, 16),
      author,
      turn ?? '',
      turn ? `${counted(paths.length, 'file')}: ${paths.slice(0, 10).join(', ')}` : summary,
    ]),
  );
}

const patches = (files: ResultOf<'diff'>) =>
  files.map((file) => file.patch || `${file.path}: ${file.status}\n`).join('');

const changed = (files: ResultOf<'diff'>) =>
  files.map(({ status, path }) => `  ${status} ${path}`).join('\n');
