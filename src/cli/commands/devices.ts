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
        if (link.url.startsWith('http:'))
          tell('It is for this machine only. For another, serve with `--listen <address>` first.');
      }
      if (!link.serving) tell('Start the hub with `crewfold serve` before you use the link.');
      door.show(link, ({ url }) => url);
    });

  program
    .command('join')
    .description('pair this folder with a host, and wait for the first sync')
    .argument('<link>', 'from `crewfold pair` on the host')
    .option('--name <name>', "what the host calls this device (default: this machine's name)")
    .action(async (url: string, { name }, command) => {
      const door = new Door(command, { create: true });
      const joined = await door.post<ResultOf<'join'>>('join', { url, name }, (event) => {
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

  const devices = program.command('devices').description('list, rename or revoke paired devices');

  devices
    .command('list', { isDefault: true })
    .description('list the devices that this one is paired with')
    .action(async (_options, command) => {
      const door = new Door(command);
      door.show(await door.get<ResultOf<'listDevices'>>('devices'), (all) =>
        all.length > 0
          ? table(all.map((it) => [it.id, it.name, presence(it)]))
          : 'No device is paired. Add one with `crewfold pair`.',
      );
    });

  devices
    .command('rename')
    .description('give a device another name')
    .argument('<device>', 'its id or name')
    .argument('<name>', 'the new name')
    .action(async (device: string, name: string, _options, command) => {
      const door = new Door(command);
      const renamed = await door.post<ResultOf<'renameDevice'>>('devices/rename', { device, name });
      door.show(renamed, ({ id, name }) => `${id} is now called ${name}.`);
    });

  devices
    .command('revoke')
    .description('disconnect a device, and refuse it from now on')
    .argument('<device>', 'its id or name')
    .action(async (device: string, _options, command) => {
      const door = new Door(command);
      const revoked = await door.post<ResultOf<'revokeDevice'>>('devices/revoke', { device });
      door.show(revoked, ({ id, name }) => `Revoked ${name} (${id}). The files that it has stay on it.`);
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

function presence({ connected, lastSeen }: { connected: boolean; lastSeen?: string | undefined }): string {
  if (connected) return 'connected';
  return lastSeen ? `last seen ${new Date(lastSeen).toLocaleString('sv').slice(0, 16)}` : 'not connected';
}

function describe(status: ResultOf<'status'>): string {
  const { role, unsent, devices, origin } = status;
  const rows = [
    ['Folder', `${status.data} (${counted(status.files, 'file')})`],
    ['Role', role],
    ['Hub', origin ?? 'not running'],
    ...(status.remoteOrigin ? [['Network', status.remoteOrigin]] : []),
    ...(role === 'replica' ? [['Sync', `${presence(status)}, ${counted(unsent, 'file')} unsent`]] : []),
    ...devices.map((it) => [
      role === 'replica' ? 'Host' : 'Device',
      `${it.name} (${it.id}), ${presence(it)}`,
    ]),
  ];
  return [table(rows), status.paused && `Paused. ${status.paused}`, status.problem]
    .filter(Boolean)
    .join('\n');
}
