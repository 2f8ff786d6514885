import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { table } from '../terminal.ts';

type Offer = ResultOf<'withdrawMachine'>;

const WHAT_IT_ALLOWS = `The host's agents can think on those brains, with the logins and keys of this machine.
Their tasks can change files and run commands here, in those folders and in scratch ones.`;

function addFolder(typed: string, earlier: string[] = []): string[] {
  // An unset shell variable would otherwise offer the current folder.
  if (typed.trim() === '') throw new InvalidArgumentError('Name a folder.');
  return [...earlier, resolve(typed)];
}

export function machineCommands(program: Command): void {
  const machine = program
    .command('machine')
    .description("lend a paired device's brains and folders to the host");
  const choosing = (name: string, description: string) =>
    machine
      .command(name)
      .description(description)
      .option('--brain <name...>', 'a brain of this device')
      .option('--folder <dir...>', 'a folder, with all below it', addFolder);

  machine
    .command('list')
    .description('list the machines, whether each is online, and what it offers')
    .action(async (_options, command) => {
      const door = new Door(command);
      door.show(await door.get<ResultOf<'listMachines'>>('machines'), (machines) =>
        table(
          machines.map((it) => [
            it.name,
            it.id,
            `${it.online ? 'online' : 'offline'}${it.host ? ', host' : ''}`,
            [...it.brains, ...it.folders].join(', ') || (it.host ? '' : 'offers nothing'),
          ]),
        ),
      );
    });

  choosing('offer', 'let the host use these too; with no option, every brain that is here now').action(
    async ({ brain, folder }, command) => {
      const door = new Door(command);
      const offer = await door.post<ResultOf<'offerMachine'>>('machines/offer', {
        brains: brain,
        folders: folder,
      });
      const when = offer.serving ? '' : '\nThe offer holds while `crewfold serve` runs here.';
      door.show(offer, () => `${summary(offer)}\n${WHAT_IT_ALLOWS}${when}`);
    },
  );

  choosing('withdraw', 'stop offering these, and end the work that uses them; with no option, all').action(
    async ({ brain, folder }, command) => {
      const door = new Door(command);
      door.show(await door.post<Offer>('machines/withdraw', { brains: brain, folders: folder }), summary);
    },
  );
}

const summary = ({ brains, folders }: Offer): string =>
  brains.length + folders.length === 0
    ? 'This machine offers nothing.'
    : `Brains offered: ${brains.join(', ') || 'none'}\nFolders offered: ${folders.join(', ') || 'none'}`;
