import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { CrewfoldError } from '../engine/errors.ts';
import { diskError } from '../engine/files/disk-errors.ts';

type Environment = Readonly<Record<string, string | undefined>>;

/** A data folder, and where this device keeps what it knows about it. */
export interface Location {
  readonly root: string;
  readonly state: string;
  readonly device: string;
}

function defaults(env: Environment): { data: string; state: string } {
  const home = homedir();
  if (process.platform === 'darwin' || process.platform === 'win32') {
    const base =
      process.platform === 'darwin' ? join(home, 'Library/Application Support') : env.LOCALAPPDATA || home;
    return { data: join(base, 'Crewfold'), state: join(base, 'Crewfold State') };
  }
  return {
    data: join(env.XDG_DATA_HOME || join(home, '.local/share'), 'crewfold'),
    state: join(env.XDG_STATE_HOME || join(home, '.local/state'), 'crewfold'),
  };
}

/**
 * The device id follows from the folder's inode and birth time, which a move keeps and a copy does not. So
 * a moved folder is the same device, also after its state was deleted, and a copy is a new one.
 */
export function locate(data: string | undefined, env: Environment, { create = false } = {}): Location {
  const root = real(resolve(data || env.CREWFOLD_DATA || defaults(env).data));
  const states = real(resolve(env.CREWFOLD_STATE || defaults(env).state));
  if (`${states}${sep}`.startsWith(root.endsWith(sep) ? root : root + sep)) {
    const message = `The state folder ${states} holds tokens, so it cannot be inside the data folder. Choose another data folder, or set CREWFOLD_STATE.`;
    throw new CrewfoldError('usage', 'state-in-data', message);
  }
  try {
    if (create && !existsSync(root)) mkdirSync(root, { recursive: true });
  } catch (error) {
    throw diskError('create', root, error);
  }
  const stats = statSync(root, { bigint: true, throwIfNoEntry: false });
  if (!stats?.isDirectory()) {
    const message = stats
      ? `${root} is not a folder.`
      : `There is no data folder at ${root}. Make one with \`crewfold init\`.`;
    throw new CrewfoldError('not-found', 'no-folder', message);
  }
  const device = createHash('sha256')
    .update([states, stats.ino, stats.birthtimeNs].join())
    .digest('hex')
    .slice(0, 12);
  return { root, state: join(states, device), device };
}

function real(path: string): string {
  return existsSync(path) || path === dirname(path)
    ? realpathSync(path)
    : join(real(dirname(path)), basename(path));
}
