import { type Command, InvalidArgumentError } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';

export function hubCommands(program: Command): void {
  program.commandsGroup('Starting:');

  program
    .command('init')
    .description('make a data folder, or adopt one that has files')
    .action(async (_options, command) => {
      const door = new Door(command, { create: true });
      const status = await door.call<ResultOf<'status'>>({ method: 'GET', route: 'status', claim: 'init' });
      door.show(
        status,
        ({ data, problem }) => problem ?? `Your team is in ${data}. Start it with \`crewfold serve\`.`,
      );
    });

  program
    .command('serve')
    .description('run the hub, or the replica; does init if needed')
    .option('--port <number>', 'the port on 127.0.0.1 (default: as last time, at first 4747)', parsePort)
    .action(async ({ port }, command) => {
      const { location } = new Door(command, { create: true });
      await (await import('../own.ts')).serve(location, port);
    });

  program
    .command('token')
    .description('print the bearer token for the HTTP API')
    .action(async (_options, command) => {
      const door = new Door(command);
      door.show(await door.get<ResultOf<'token'>>('token'), ({ token }) => token);
    });
}

function parsePort(typed: string): number {
  if (/^\d+$/.test(typed) && Number(typed) <= 65535) return Number(typed);
  throw new InvalidArgumentError('Use a number from 0 to 65535.');
}
