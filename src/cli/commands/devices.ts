import { Argument, type Command } from 'commander';
import type { ResultOf } from '../../hub/actions/actions.ts';
import { Door } from '../door.ts';
import { counted, progress, table, tell } from '../terminal.ts';

export function deviceCommands(program: Command): void {
  program.commandsGroup('Devices:');

  program
    .command('status')
    .description("show this device's role, and how sync stands")
    .action(async (_options, command) => {
      const door = new Door(command);
      door.show(await door.get<ResultOf<'status'>>('status'), describe);
    });

  program
    .command('pair')
    .description('print a link with which one more device can join')
    .action(async (_options, command) => {
      const door = new Door(command);
      const link = await door.post<ResultOf<'pair'>>('pair');
      if (!door.json) {
        const { renderUnicodeCompact } = await import('uqr');
        if (process.stdout.isTTY) tell(renderUnicodeCompact(link.url, { border: 2 }));
        tell(
          `Run \`crewfold join <link>\` for the other folder. The link works once, until ${new Date(link.expires).toTimeString().slice(0, 5)}.`,
        );
      }
      if (!link.serving) tell('Start the hub with `crewfold serve` before you use the link.');
      door.show(link, ({ url }) => url);
    });

  program
    .command('join')
    .description('pair this folder with a host, and wait for the first sync')
    .argument('<link>', 'from `crewfold pair` on the host')
    .action(async (url: string, _options, command) => {
      const door = new Door(command, { create: true });
      const joined = await door.post<ResultOf<'join'>>('join', { url }, (event) => {
        if (event.type === 'progress' && event.filesLeft > 0)
          progress(`Syncing: ${counted(event.filesLeft, 'file')} left`);
      });
      for (const problem of joined.unsynced) tell(problem);
      door.show(
        joined,
        ({ files }) =>
          `Joined. ${door.location.root} has ${counted(files, 'file')}; \`crewfold serve\` keeps it in sync.`,
      );
    });

  program
    .command('deletions')
    .description('list or answer a mass deletion that sync is holding back')
    .addArgument(
      new Argument('[answer]', 'delete them everywhere, or get them back').choices(['confirm', 'restore']),
    )
    .action(async (answer: string | undefined, _options, command) => {
      const door = new Door(command);
      const paths = await (answer
        ? door.post<string[]>('deletions/answer', { answer })
        : door.get<string[]>('deletions'));
      const fate =
        answer === 'confirm' ? 'deleted on the other devices' : 'fetched back from the other devices';
      const done = `${counted(paths.length, 'file')} will be ${fate}, as soon as those are connected.`;
      door.show(paths, () =>
        paths.length === 0 ? 'No deletions are held back.' : answer ? done : paths.join('\n'),
      );
    });

  program
    .command('host')
    .description('move the role of host')
    .command('take')
    .description('make this device the one that runs turns and commits')
    .action(async (_options, command) => {
      const door = new Door(command);
      door.show(await door.post<ResultOf<'takeHost'>>('host/take'), () => 'This device is the host.');
    });
}

function describe(status: ResultOf<'status'>): string {
  const { role, connected, unsent, devices, origin } = status;
  const state = (is: boolean) => (is ? 'connected' : 'not connected');
  const rows = [
    ['Folder', `${status.data} (${counted(status.files, 'file')})`],
    ['Role', role],
    ['Hub', origin ?? 'not running'],
    ...(role === 'replica' ? [['Sync', `${state(connected)}, ${counted(unsent, 'file')} unsent`]] : []),
    ...devices.map((it) => [
      role === 'replica' ? 'Host' : 'Device',
      `${it.name} (${it.id}), ${state(it.connected)}`,
    ]),
  ];
  return [table(rows), status.paused && `Paused. ${status.paused}`, status.problem]
    .filter(Boolean)
    .join('\n');
}
