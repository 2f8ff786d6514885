import { existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Environment } from '../../brains/settings.ts';
import { isIn, realPath } from '../paths.ts';
import { KERNEL_SWITCHES, type Place, type Sandbox, SYSTEM_PATH, systemProgram } from './sandbox.ts';

const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty'].map((name) => `/dev/${name}`);
const DEVICE_LINKS = {
  ...{ '/dev/fd': '/proc/self/fd', '/dev/ptmx': 'pts/ptmx', '/dev/stdin': '/proc/self/fd/0' },
  ...{ '/dev/stdout': '/proc/self/fd/1', '/dev/stderr': '/proc/self/fd/2' },
};

const line = (...words: string[]) => words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');

/** What bubblewrap does, with the programs of util-linux, which nearly every Linux has. */
export function unshare(env: Environment): Sandbox | undefined {
  const [program, setpriv] = ['unshare', 'setpriv'].map((name) => systemProgram(name, env));
  if (process.platform !== 'linux' || !program || !setpriv) return undefined;
  const path = [...SYSTEM_PATH, dirname(program)].join(':');
  // A second user namespace gives the user's own id back, and locks the mounts of the first.
  const powerless = [
    ...[realPath(program), `--map-user=${process.getuid?.()}`, `--map-group=${process.getgid?.()}`],
    ...['--keep-caps', realPath(setpriv), '--no-new-privs'],
    ...['--bounding-set=-all', '--inh-caps=-all', '--ambient-caps=-all', '--'],
  ];
  return {
    name: 'unshare',
    isolates: true,
    wrap({ places, cwd, network }, command, spare) {
      const [frame, root, script] = [join(spare, 'frame'), join(spare, 'root'), join(spare, 'enter.sh')];
      const all = withDevices(places);
      buildFrame(frame, all);
      mkdirSync(root, { recursive: true });
      const steps = [
        `set -e; given=$PATH; PATH=${line(path)}`,
        ...(network ? [] : ['{ ip link set lo up || ifconfig lo up || :; } 2>/dev/null']),
        ...all.flatMap((place) => mounts(place, frame, root)),
        line('mount', '-n', '-t', 'devpts', '-o', 'newinstance,ptmxmode=0666', 'devpts', `${root}/dev/pts`),
        line('mount', '-n', '-t', 'tmpfs', '-o', 'nosuid,nodev', 'tmpfs', `${root}/dev/shm`),
        line('mount', '-n', '-t', 'proc', '-o', 'nosuid,nodev,noexec', 'proc', `${root}/proc`),
        ...KERNEL_SWITCHES.filter(existsSync).flatMap((it) => [bind(root + it, root + it), lock(root + it)]),
        ...[line('cd', root), 'pivot_root . .', 'umount -n -l .', line('cd', cwd)],
        `PATH=$given; unset OLDPWD; exec ${line(...powerless)} "$@"`,
      ];
      writeFileSync(script, `${steps.join('\n')}\n`);
      const namespaces = ['--mount', '--pid', '--ipc', '--uts', ...(network ? [] : ['--net'])];
      return [program, '--map-root-user', ...namespaces, '--kill-child', '/bin/sh', script, ...command];
    },
  };
}

function withDevices(places: Place[]): Place[] {
  return [
    places.find(({ path }) => path === '/') ?? { path: '/', access: 'hidden' },
    { path: '/dev', access: 'hidden' },
    ...DEVICES.filter(existsSync).map((path): Place => ({ path, access: 'write' })),
    ...Object.entries(DEVICE_LINKS).map(([path, from]): Place => ({ path, access: 'link', from })),
    ...places.filter(({ path }) => path !== '/'),
  ];
}

/** An empty likeness of the view. It has a point to mount each place on, and is what a hidden place shows. */
function buildFrame(frame: string, places: Place[]): void {
  rmSync(frame, { recursive: true, force: true });
  for (const path of ['/proc', '/dev/pts', '/dev/shm']) mkdirSync(frame + path, { recursive: true });
  for (const { path, access, from = path } of places) {
    mkdirSync(dirname(frame + path), { recursive: true });
    if (access === 'link') symlinkSync(from, frame + path);
    else if (statSync(from).isDirectory()) mkdirSync(frame + path, { recursive: true });
    else writeFileSync(frame + path, '');
  }
}

const bind = (from: string, to: string) => line('mount', '-n', '--rbind', '-o', 'X-mount.mkdir', from, to);
const lock = (path: string) => line('mount', '-n', '-o', 'remount,bind,ro', path);

function mounts({ path, access, from = path }: Place, frame: string, root: string): string[] {
  const target = join(root, path);
  if (access === 'link') return [];
  if (access === 'write') return [bind(from, target)];
  if (access === 'hidden') return [bind(frame + path, target), lock(target)];
  const inner = mountPoints().filter((point) => point !== from && isIn(point, from) && existsSync(point));
  return [bind(from, target), lock(target), ...inner.map((point) => lock(target + point.slice(from.length)))];
}

/** Making a mount read-only leaves those below it as they were. */
const mountPoints = () =>
  [...readFileSync('/proc/self/mountinfo', 'utf8').matchAll(/^(?:\S+ ){4}(\S+)/gm)].map(([, point = '']) =>
    point.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 8))),
  );
