import type { Environment } from '../../brains/settings.ts';
import { entryAt } from '../paths.ts';
import { KERNEL_SWITCHES, type Place, type Sandbox, systemProgram } from './sandbox.ts';

export function bubblewrap(env: Environment): Sandbox | undefined {
  const program = process.platform === 'linux' && systemProgram('bwrap', env);
  if (!program) return undefined;
  return {
    name: 'bubblewrap',
    isolates: true,
    wrap({ places, cwd, network }, command) {
      const [root, others] = [places.filter(isRoot), places.filter((place) => !isRoot(place))];
      const covers = others.filter(isCover).map(({ path }) => path);
      return [
        program,
        ...['--unshare-all', ...(network ? ['--share-net'] : []), '--cap-drop', 'ALL'],
        ...[
          '--die-with-parent',
          '--as-pid-1',
          ...root.flatMap(argumentsOf),
          '--dev',
          '/dev',
          '--proc',
          '/proc',
        ],
        ...KERNEL_SWITCHES.flatMap((path) => ['--ro-bind-try', path, path]),
        ...others.flatMap(argumentsOf),
        ...[...covers, ...(root.length > 0 ? [] : ['/'])].flatMap((path) => ['--remount-ro', path]),
        ...['--chdir', cwd, '--', ...command],
      ];
    },
  };
}

const isRoot = ({ path }: Place) => path === '/';
const isCover = ({ path, access }: Place) => access === 'hidden' && !!entryAt(path)?.isDirectory();

function argumentsOf(place: Place): string[] {
  const { path, access, from = path } = place;
  if (access === 'hidden') return isCover(place) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
  return [{ read: '--ro-bind', write: '--bind', link: '--symlink' }[access], from, path];
}
