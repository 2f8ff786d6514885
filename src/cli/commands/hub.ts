import { type Command, InvalidArgumentError } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { parseAddress, parsePublicUrl, reachOf } from '../reach-options.ts';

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
    .option(
      '--listen <address>',
      'also answer other machines, over TLS, at host[:port]; remembered',
      parseAddress,
    )
    .option('--no-listen', 'answer on 127.0.0.1 alone again')
    .option('--tls-cert <file>', 'your own certificate for --listen, as PEM; remembered')
    .option('--tls-key <file>', 'its key')
    .option('--no-tls-cert', "go back to Crewfold's own certificate")
    .option(
      '--public-url <url>',
      'the HTTPS origin for pairing links, such as a proxy; remembered',
      parsePublicUrl,
    )
    .option('--no-public-url', 'forget that origin')
    .action(async ({ port, ...flags }, command) => {
      const reach = reachOf(flags);
      const { location } = new Door(command, { create: true });
      await (await import('../own.ts')).serve(location, { port, reach });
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
