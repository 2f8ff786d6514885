import type { Command } from 'commander';
import { CrewfoldError } from '../../engine/errors.ts';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { counted, printJson, table } from '../terminal.ts';

type Secret = ResultOf<'setSecret'>;

const waits = ({ unsent }: Secret) => (unsent ? ' The host is away, and gets it when it is back.' : '');

export function vaultCommands(program: Command): void {
  const vault = program.command('vault').description('keep secrets outside the folder, and use them by name');
  secretCommands(vault);
  usingCommands(vault);
  heldFileCommands(vault);
}

function secretCommands(vault: Command): void {
  vault
    .command('list', { isDefault: true })
    .description("list this device's secrets, without their values")
    .action(async (_options, command) => {
      const door = new Door(command);
      const rowOf = (it: Secret) => [
        it.name,
        it.kind,
        it.created.slice(0, 10),
        it.unsent ? 'not sent yet' : '',
      ];
      door.show(await door.get<Secret[]>('vault'), (all) => table(all.map(rowOf)) || 'The vault is empty.');
    });

  vault
    .command('set')
    .description('store a value, read from standard input or a hidden prompt')
    .argument('<name>')
    .allowExcessArguments()
    .action(async (name: string, _options, command: Command) => {
      if (command.args.length > 1) {
        const message =
          'A value is never given as an argument, which the shell remembers and other programs see. Type it at the prompt, or pipe it in.';
        throw new CrewfoldError('usage', 'value-as-argument', message);
      }
      const door = new Door(command);
      const value = await (await import('../vault/read-value.ts')).readValue(name);
      door.show(await door.post<Secret>('vault/set', { name, value }), (it) => `Stored ${name}.${waits(it)}`);
    });

  vault
    .command('rename')
    .description('give a secret a new name; the old one goes on working')
    .argument('<name>')
    .argument('<new-name>')
    .action(async (name: string, to: string, _options, command) => {
      const door = new Door(command);
      door.show(
        await door.post<Secret>('vault/rename', { name, to }),
        (it) => `Renamed to ${to}.${waits(it)}`,
      );
    });

  vault
    .command('remove')
    .description("remove a secret from this device's vault, for good")
    .argument('<name>')
    .action(async (name: string, _options, command) => {
      const door = new Door(command);
      door.show(
        await door.post<ResultOf<'removeSecret'>>('vault/remove', { name }),
        ({ hostKeeps }) =>
          `Removed ${name}.${hostKeeps ? ' A copy on the host has to be removed there.' : ''}`,
      );
    });

  vault
    .command('send')
    .description("send everything in this replica's vault to its host, as after `host take` there")
    .action(async (_options, command) => {
      const door = new Door(command);
      door.show(await door.post<ResultOf<'sendSecrets'>>('vault/send'), ({ sent, unsent }) =>
        unsent > 0
          ? `The host is away, and gets ${counted(unsent, 'secret')} when it is back.`
          : `Sent ${counted(sent, 'secret')}.`,
      );
    });
}

function usingCommands(vault: Command): void {
  vault
    .command('get')
    .description("print a value from this device's vault")
    .argument('<name>')
    .action(async (name: string, _options, command) => {
      const door = new Door(command);
      const secret = await door.get<ResultOf<'getSecret'>>('vault/get', { name });
      if (door.json) printJson(secret);
      else if (process.stdout.isTTY) door.show(secret, ({ value }) => value);
      else process.stdout.write(`${secret.value}\n`);
    });

  vault
    .command('run')
    .description('run a command with secrets in its environment')
    .usage('[--env VAR=name]... -- <command> [argument...]')
    .argument('<command...>')
    .option(
      '--env <VAR=name>',
      'set VAR to that secret (default: each one that was set here under a name in capitals)',
      (pair: string, pairs: string[] = []) => [...pairs, pair],
    )
    .action(async (words: string[], { env }, command) => {
      const { runWithSecrets } = await import('../vault/run.ts');
      process.exitCode = await runWithSecrets(new Door(command), env, words);
    });
}

function heldFileCommands(vault: Command): void {
  vault
    .command('move')
    .description("move a file's secrets to the vault, and leave their names in it")
    .argument('<path>')
    .action(async (path: string, _options, command) => {
      const door = new Door(command);
      door.show(
        await door.post<ResultOf<'moveFromFile'>>('vault/move', { path: door.path(path) }),
        ({ names }) =>
          names.length > 0 ? `Moved to the vault: ${names.join(', ')}.` : `No secret was found in ${path}.`,
      );
    });

  vault
    .command('allow')
    .description('sync and commit a held-back file as it is; git then keeps it for good')
    .argument('<path>')
    .action(async (path: string, _options, command) => {
      const door = new Door(command);
      door.show(
        await door.post('vault/allow', { path: door.path(path) }),
        () => `${path} is synced and committed as it is.`,
      );
    });
}
