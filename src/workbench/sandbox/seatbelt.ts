import type { Sandbox, View } from './sandbox.ts';

const services = (...names: string[]) =>
  `(allow mach-lookup ${names.map((name) => `(global-name "com.apple.${name}")`).join(' ')})`;

/** `kern.procargs2` would give the environment of any process of the user's, so `sysctl` goes by a list. */
const BASE = [
  '(version 1)',
  '(deny default)',
  '(allow process-fork process-exec ipc-posix-sem pseudo-tty file-read-metadata)',
  '(allow signal process-info* (target same-sandbox))',
  String.raw`(allow sysctl-read (sysctl-name-regex #"^(hw|machdep|vm|net|sysctl)\.")`,
  String.raw`  (sysctl-name-regex #"^kern\.(os|host|version|argmax|max|ngroups|usrstack|boottime|secure_kernel)"))`,
  '(allow file-read-data (literal "/"))',
  '(allow file-read* file-write-data file-ioctl (subpath "/dev/fd")',
  '  (regex #"^/dev/(null|zero|u?random|ptmx|dtracehelper)$"))',
  services('system.opendirectoryd.libinfo', 'system.opendirectoryd.membership', 'bsd.dirhelper', 'logd'),
];

/** By address only, so no socket file of the machine's is reached but the resolver's. */
const NETWORK = [
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow system-socket)',
  services('trustd.agent', 'networkd', 'SystemConfiguration.DNSConfiguration', 'SystemConfiguration.configd'),
];

/** For what the user has approved to act anywhere, and that may need the keychain or an SSH agent. */
const ANYWHERE = ['(allow network* system-socket mach-lookup)'];

const RULES = {
  write: (at: string) => [`(allow file-read* file-write* file-map-executable (subpath ${at}))`],
  read: (at: string) => [
    `(allow file-read* file-map-executable (subpath ${at}))`,
    `(deny file-write* (subpath ${at}))`,
  ],
  hidden: (at: string) => [`(deny file-read-data file-read-xattr file-write* (subpath ${at}))`],
  link: () => [],
};

/** Of two rules the later holds. Paths go as parameters, so that none is read as part of the profile. */
export function seatbeltArguments({ places, network }: View): string[] {
  const rules = places.flatMap(({ access }, at) => RULES[access](`(param "P${at}")`));
  const pins = places.map((_, at) => `(deny file-write-unlink (literal (param "P${at}")))`);
  const reach = places.some(({ path }) => path === '/') ? ANYWHERE : [];
  const profile = [...BASE, ...(network ? NETWORK : []), ...reach, ...rules, ...pins].join('\n');
  return ['-p', profile, ...places.flatMap(({ path }, at) => ['-D', `P${at}=${path}`])];
}

export function seatbelt(): Sandbox | undefined {
  if (process.platform !== 'darwin') return undefined;
  return {
    name: 'sandbox-exec',
    isolates: false,
    wrap: (view, command) => ['/usr/bin/sandbox-exec', ...seatbeltArguments(view), '--', ...command],
  };
}
