import { text as readAll } from 'node:stream/consumers';
import type { Command } from 'commander';
import type { ActionEvent } from '../../hub/actions/action.ts';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { printJson, tell, write } from '../terminal.ts';

export function turnCommands(program: Command): void {
  program.commandsGroup('Agents:');

  program
    .command('say')
    .description('talk to an agent; the reply streams, and Ctrl+C stops it')
    .argument('<agent>', 'an id from `crewfold list agents`')
    .argument('<text...>', 'the message, or - to read it from standard input')
    .action(async (agent: string, words: string[], _options, command) => {
      const door = new Door(command);
      const text = words.join(' ') === '-' ? await readAll(process.stdin) : words.join(' ');
      let midLine = false;
      const endLine = () => {
        if (midLine) write('\n');
        midLine = false;
      };
      const emit = (event: ActionEvent) => {
        if (event.type === 'warning') {
          endLine();
          tell(event.message);
        }
        if (door.json) return;
        if (event.type === 'text' && event.text) {
          write(event.text);
          midLine = !event.text.endsWith('\n');
        } else if (event.type === 'tool') {
          if (process.stdout.isTTY) endLine();
          const { path, query } = Object(event.input);
          tell(`  [${[event.name, path ?? query].filter(Boolean).join(' ')}]`);
        }
      };
      const result = await door.post<ResultOf<'say'>>('say', { agent, text }, emit).finally(endLine);
      if (door.json) printJson(result);
      else tell(`  [turn ${result.turn}, by ${result.brain}]`);
    });
}
