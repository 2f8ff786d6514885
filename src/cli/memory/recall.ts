import type { Command } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { isToCome } from '../../team/memory/standing.ts';
import { Door } from '../door.ts';
import { tell } from '../terminal.ts';

type Hit = ResultOf<'recall'>['hits'][number];

const LONGEST_LINE = 200;

export function recallCommands(program: Command, _memory: Command): void {
  program
    .command('recall')
    .description('find the facts that a turn would be given for a message')
    .argument('<text...>')
    .option('--explain', 'show the parts of each score')
    .option('--as-of <date>', 'answer from what held on that day, or at the end of that month')
    .option('--agent <id>', 'only what this agent may see')
    .option('--limit <count>', 'at most this many')
    .action(async (words: string[], options, command) => {
      const door = new Door(command);
      const found = await door.get<ResultOf<'recall'>>('recall', { q: words.join(' '), ...options });
      for (const warning of found.warnings) tell(warning);
      door.show(found, () =>
        [
          ...(found.asOf ? [`As of ${found.asOf}:`] : []),
          found.hits.flatMap(linesOf).join('\n') || 'No fact matches.',
        ].join('\n'),
      );
    });
}

function linesOf({ score, text, title = '', path, until, outside, why = [], ...fact }: Hit): string[] {
  const line = (text || title).replace(/[\s\p{Cc}]+/gu, ' ');
  const notes = [
    path,
    isToCome(fact.since) && `true from ${fact.since?.slice(0, 10)}`,
    until && `true until ${until.slice(0, 10)}`,
    fact.private && `private to ${fact.private}`,
    outside && 'from outside content',
  ];
  return [
    `${score.toFixed(2).padStart(6)}  ${line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line}`,
    `        ${notes.filter(Boolean).join(', ')}`,
    ...why.map((part) => `        ${part.score.toFixed(2).padStart(6)}  ${part.reason}`),
  ];
}
