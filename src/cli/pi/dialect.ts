import { existsSync, lstatSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { Door } from '../door.ts';
import type { Dialect } from '../tasks/dialect.ts';
import { tell } from '../terminal.ts';

const OUTPUTS = '/tmp/pi-out';

/** For scripts written for pi-task, which know nothing of data folders and brains. */
export const PI: Dialect = {
  async open(command) {
    // Such scripts often run with a bare PATH, and count on Pi being found there.
    process.env.PATH = [process.env.PATH, join(homedir(), '.local/bin')].filter(Boolean).join(delimiter);
    const door = new Door(command, { create: true });
    if (!existsSync(join(door.location.root, 'settings.json')))
      await door.call({ method: 'GET', route: 'status', claim: 'init' });
    return door;
  },
  complete: ({ brain = 'pi', effort = brain === 'pi' ? 'high' : undefined, ...rest }) => ({
    ...{ ...rest, brain, effort },
    outputs: rest.write ? outputsOf(rest.session) : undefined,
  }),
};

/** Where such scripts have results written. Neither the name nor a link in the shared /tmp can move it. */
function outputsOf(session = ''): string[] | undefined {
  const name = session.replace(/[\\/\s]+/g, '-').replace(/^[.-]+|[.-]+$/g, '');
  if (!name || process.platform === 'win32') return undefined;
  const folder = join(OUTPUTS, name);
  const foreign = [OUTPUTS, folder].find((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats && (!stats.isDirectory() || stats.uid !== process.getuid?.());
  });
  if (!foreign) return [folder];
  tell(`${foreign} is not a folder of your own, so nothing can be written below it.`);
  return undefined;
}
